import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_every_link_in_the_manual_leads_to_its_heading(client, db):
    pages = {one.name: client.get(f"/manual/{one.name}").text for one in DOCS.glob("*.md")}
    links = [
        (name, target or name, heading)
        for name, page in pages.items()
        for target, heading in re.findall(r'href="([\w.]*)#?([\w-]*)"', page)
    ]
    assert len(links) > 100
    for name, target, heading in links:
        assert not heading or f'id="{heading}"' in pages[target], (name, target, heading)
        assert target in pages, (name, target)
    assert client.get("/manual/nothing.md").status_code == 404


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/(\w+\.md)\)", (DOCS.parent / "README.md").read_text())
    assert set(listed) == {one.name for one in DOCS.glob("*.md")}
