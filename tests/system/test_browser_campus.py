"""Chromium between an LMS, a campus's provider and a real site, each on a site of its own."""

import re

from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect

from tests.support.browser import click, fill, new_course, see
from tests.support.files import WORKING, encoded
from tests.support.lms import TEACHER, Lms
from tests.support.site import Site, eventually


def test_a_course_runs_from_an_lms_with_campus_sign_in(tmp_path, new_page):
    claims = {"email": "bo@example.edu", "email_verified": True, "name": "Bo Sample"}
    with (
        run_server_in_thread(user_claims=[User(sub="bo", claims=claims)]) as provider,
        Site(
            tmp_path,
            THRICE_OIDC_ISSUER=f"http://localhost:{provider.server_port}",
            THRICE_OIDC_CLIENT_ID="thrice",
            THRICE_OIDC_CLIENT_SECRET="secret",
            THRICE_OIDC_NAME="Example ID",
        ) as site,
        Lms(site.url) as lms,
    ):
        lms.enrol("ines", TEACHER), lms.enrol("ada"), lms.enrol("bo")
        page = new_course(site, new_page())
        click(page, "LMS")
        see(page, "No LMS is registered", "lms-none")
        click(page, "LMS platforms")
        fill(page, "Save platform", **lms.settings)
        see(page, "Saved", "platforms")
        page.goto(f"{site.url}/courses/1/assignments/new/")
        fill(page, "Publish", title="Essay", due_at="2099-01-01T12:00", **_an_essay(page))
        click(page, "LMS")
        see(page, "It asks for this code", "lms-code")
        code = page.locator("#code").input_value()

        page.goto(f"{lms.url}/frame?who=ines&choose=1")
        frame = page.frame_locator("iframe")
        frame.get_by_label("Connection code").fill(code)
        frame.get_by_role("button", name="Connect").click()
        frame.get_by_role("button", name="Essay").click()
        expect(frame.locator("main")).to_contain_text("Added Essay")
        page.goto(f"{lms.url}/open?who=ines&choose=1")
        see(page, "Add a link from Building Agents", "lti-choose")
        page.goto(f"{lms.url}/open?who=ines")
        see(page, "signed in to Thrice as ines@example.edu", "lti-whose")
        click(page, "Use this account")
        click(page, "LMS")
        click(page, "Sync the class list")
        click(page, "Import")
        see(page, "Added 2 people", "lms-synced")

        in_the_lms = new_page()
        in_the_lms.goto(f"{lms.url}/frame?who=ada&link=0")
        with in_the_lms.expect_popup() as opened:
            in_the_lms.frame_locator("iframe").get_by_role("link", name="Open Thrice").click()
        fill(opened.value, "Upload", agent=("essay.txt", encoded(WORKING)))
        see(opened.value, "The upload is safely stored", "essay")

        page.goto(opened.value.url)
        fill(page, "Save mark", points="87.5")
        page.goto(f"{site.url}/assignments/1/gradebook/")
        page.get_by_label("Release although").check()
        click(page, "Release results")
        eventually(lambda: lms.gradebook() == [{"ada": (87.5, 100)}])
        click(page, "Scores in the LMS")
        see(page, "1 sent", "lms")

        other = new_page()
        other.route(
            re.compile("^https:"), lambda route: route.fulfill(body="")
        )  # the provider's styles
        other.goto(f"{site.url}/courses/1/")
        see(other, "Sign in with Example ID", "sign-in-campus")
        click(other, "Sign in with Example ID")
        click(other, "bo")
        see(other, "Essay", "course-by-campus")
        click(other, "Account")
        click(other, "Make a token")
        see(other, "never shown again", "account")
        click(other, "the API")
        expect(other.locator("#swagger-ui")).to_contain_text("/api/v1/submissions/{receipt}")
        assert "Traceback" not in site.output


def _an_essay(page):
    page.get_by_label("graded on the starter set").uncheck()
    page.get_by_text("Other parts").click()
    return {"named_files": "essay.txt"}
