import re
import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def new_page():
    complaints = []

    def note(message):
        # A page that is refused on purpose is logged as an error too.
        if message.type == "error" and not re.search("status of 40[034]", message.text):
            complaints.append(message.text)

    def new_page():
        page = browser.new_page(timezone_id="America/New_York")
        page.on("console", note)
        page.on("pageerror", complaints.append)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        yield new_page
        browser.close()
    assert complaints == []
