"""The pages of accounts, teams and the manual, and a first assignment in few clicks."""

from tests.support.browser import click, fill, new_course, see
from tests.support.site import PASSWORD, Site


def test_from_an_empty_site_to_a_team_and_an_erasure(tmp_path, new_page):
    with Site(tmp_path) as site:
        page = new_course(site, new_page())
        click(page, "New assignment")
        page.get_by_text("Attempts and teams").click()
        see(page, "graded on the starter set", "first-assignment")
        fill(page, "Save as draft", title="First", due_at="2099-01-01T12:00", team_size="2")
        click(page, "People")
        click(page, "Make a join code")
        code = page.locator("#join-code").inner_text()

        student = new_page()
        student.goto(f"{site.url}/sign-in/")
        click(student, "Forgot your password?")
        see(student, "administrator", "forgot")
        student.goto(f"{site.url}/join/")
        see(student, "Join code", "join-by-code")
        secret = {"password": PASSWORD, "again": PASSWORD}
        fill(student, "Join", code=code, email="sam@example.edu", name="Sam Sample", **secret)
        click(student, "Help")
        see(student, "For students", "manual")
        click(student, "Agents")
        see(student, "What to upload", "manual-tables")

        page.reload()
        click(page, "Sam Sample")
        see(page, "sam@example.edu", "person")
        page.goto(f"{site.url}/assignments/1/teams/")
        see(page, "First", "teams")
        click(page, "Administration")
        click(page, "Reset links")
        fill(page, "Make a link", email="sam@example.edu")
        see(page, "It works once", "reset-links")
        student.goto(page.locator("[data-link]").input_value())
        see(student, "password", "reset")
        student.goto(f"{site.url}/lti/login/")
        see(student, "This LMS is not registered", "lti-refused")

        click(page, "Personal data")
        fill(page, "Find them", email="sam@example.edu")
        see(page, "cannot be undone", "personal-data")
        fill(page, "Erase this person", again="sam@example.edu")
        see(page, "Erased sam@example.edu", "erased")
        assert "Traceback" not in site.output
