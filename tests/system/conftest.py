import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

# A page that is refused on purpose, and one that still polls when it is left or its site stops.
_EXPECTED = re.compile(
    r"status of 40[034]|ERR_CONNECTION_|ERR_EMPTY_RESPONSE|^htmx:(afterRequest|send)"
)


@pytest.fixture
def new_page():
    complaints = []

    def note(message):
        if message.type == "error" and not _EXPECTED.search(message.text):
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
