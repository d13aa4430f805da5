"""Steps in Chromium. SCREENSHOTS=DIR saves each page on the way."""

import os
from pathlib import Path

from playwright.sync_api import expect

from tests.support.site import PASSWORD

expect.set_options(timeout=float(os.environ.get("PATIENCE", 120)) * 1000)

AXE = Path(__file__).parents[2] / ".tools/node_modules/axe-core/axe.min.js"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
_AUDIT = """async (values) => {
  const options = {runOnly: {type: "tag", values}, resultTypes: ["violations"], iframes: false};
  const {violations} = await axe.run({...options, preload: false});
  return violations.flatMap((rule) => rule.nodes.map((node) => [rule.id, node.html]));
}"""


def violations(page):
    """Of WCAG 2.2 AA, as far as axe-core can tell: each is a rule and an element."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    return page.evaluate(_AUDIT, WCAG)


def see(page, text, name):
    """Waits for `text`, and checks that the page fits and is accessible in both its looks."""
    expect(page.locator("main")).to_contain_text(text)
    for width, scheme, look in ((390, "dark", "phone"), (1280, "light", "desktop")):
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.evaluate("new Promise(requestAnimationFrame)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (name, look)
        assert not (found := violations(page)), (name, look, found)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, look, f"{name}.png"), full_page=True)


def click(page, name):
    target = page.get_by_role("button", name=name, exact=True)
    target.or_(page.get_by_role("link", name=name, exact=True)).first.click()


def fill(page, button, **fields):
    for name, value in fields.items():
        field = page.locator(f"main [name='{name}']")
        if isinstance(value, tuple):
            field.set_input_files({"name": value[0], "mimeType": "", "buffer": value[1]})
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(label=value)
        else:
            field.fill(value)
    click(page, button)


def enrol(page, **fields):
    page.locator("details").evaluate("folded => folded.open = true")
    fill(page, "Preview", **fields)
    see(page, "Nothing is saved yet", "roster-preview")
    click(page, "Import")


def link_for(page, email):
    return page.get_by_label(f"Invitation link for {email}").input_value()


def join(page, link, name):
    page.goto(link)
    see(page, "This invitation is for", "join")
    fill(page, "Join", name=name, password=PASSWORD, again=PASSWORD)
    return page


def new_course(site, page, zone="America/New York"):
    """The first administrator, in a course of their own."""
    page.goto(site.printed(r"(http\S+/welcome/\S+)\n"))
    fields = {"name": "Ines Sample", "password": PASSWORD, "again": PASSWORD}
    fill(page, "Create and sign in", email="ines@example.edu", **fields)
    click(page, "New course")
    fill(page, "Create course", name="Building Agents", time_zone=zone)
    return page
