import html
import re

import pytest
from django.urls import reverse

from tests.support.files import WORKING
from tests.support.pages import words
from tests.support.records import leaving, transcript


@pytest.fixture
def opened(cast, assignment, submit, finish):
    def opened(record, page="run", source=WORKING, **query):
        sent = submit(assignment, source)
        finish(record)
        url = reverse(page, args=[sent.receipt, sent.grading.runs.filter(public=True)[0].key])
        return cast.student.client.get(url, query)

    return opened


def test_a_ten_megabyte_transcript_makes_a_small_page_and_loses_nothing(cast, opened):
    steps = [("read", {"path": f"f{at}"}, f"{at} " + "a line <b>\n" * 4600) for at in range(200)]
    steps[150] = ("read", {}, "hay\n" * 9000 + "A Needle<i>" + "hay\n" * 3000)
    record = leaving({}, transcript(*steps))
    assert len(record.model_dump_json()) > 10_000_000
    page = opened(lambda run: run.trial > 1 or not run.public or record, q="needle<")
    assert len(page.content) < 400_000
    assert "1 match. Step 151" in words(page) and "<mark>Needle&lt;</mark>i&gt;" in page.text
    more = html.unescape(re.findall(r'hx-get="([^"]+)"', page.text)[-1])
    assert (
        html.unescape(re.sub("</?pre.*?>", "", cast.student.client.get(more).text)).strip()
        == steps[-1][2].strip()
    )


def test_the_verdict_comes_first_and_a_false_claim_is_marked(opened):
    said = transcript(("write", {"text": "x"}, "ok"), closing="The timeout is now 30.")
    text = words(opened(lambda run: leaving({"settings.txt": "timeout=3\n"}, said)))
    order = ["The check failed", "claimed success", "called write", "answered ok", "+timeout=3"]
    assert sorted(order, key=text.index) == order


def test_trials_side_by_side(opened):
    def record(run):
        return leaving({}, transcript(("list", {}, "a"), ("read", {"path": run.trial}, "b")))

    assert "They first part at step 2 , where the model did" in words(opened(record, "trials"))


def test_source_and_write_ups(cast, assignment, submit):
    files = {
        "agent.py": f"{WORKING}x = '''<script>\n\x1b[2J'''\n",
        "report.md": "# Report\n<script>x</script> [a](javascript:x) ![](http://x.test/i.png)",
        "report.pdf": b"%PDF-1.4 x",
        "fake.pdf": "<script>x</script>",
        "old.txt": b"caf\xe9",
        "wide.txt": "wide".encode("utf-16"),
    }
    sent = submit(assignment, files)
    url = reverse("source", args=[sent.receipt])

    def page(path, person=cast.student):
        return person.client.get(url, {"path": path}).text

    assert '<span class="kn">import</span>' in page("agent.py") and "\\x1b" in page("agent.py")
    assert "<h1>Report</h1>" in page("report.md") and 'href="javascript' not in page("report.md")
    assert not any("<script>" in page(path) for path in files)
    assert "caf\\udce9" in page("old.txt") and "<span>wide</span>" in page("wide.txt")
    pdf = cast.student.client.get(
        html.unescape(re.search('iframe.*?src="(.*?)"', page("report.pdf"))[1])
    )
    assert (pdf.content, pdf["X-Content-Type-Options"]) == (files["report.pdf"], "nosniff")
    cast.ta.client.post(f"{url}?path=agent.py", {"text": "Why <b>?", "line": 2, "next": "//x.test"})
    assert re.search(r'id="L2".*Why &lt;b&gt;.*id="L3"', page("agent.py", cast.ta), re.S)
    assert "Why" not in page("agent.py")
    cast.instructor.post("release", assignment.pk, while_open="on")
    assert "agent.py, line 2" in words(cast.student.get("submission", sent.receipt))
