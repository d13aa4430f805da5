"""Steps in Chromium. SCREENSHOTS=DIR saves each page on the way."""

import os
from pathlib import Path

from playwright.sync_api import expect

from tests.support.site import PASSWORD

expect.set_options(timeout=float(os.environ.get("PATIENCE", 120)) * 1000)


def see(page, text, name):
    """Waits for `text`, and checks that the page fits a phone."""
    expect(page.locator("main")).to_contain_text(text)
    for width, look in ((390, "phone"), (1280, "desktop")):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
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
