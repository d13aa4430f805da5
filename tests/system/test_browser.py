"""From an empty site to the gradebook in Chromium."""

from playwright.sync_api import expect

from agentcore import examples
from tests.support.browser import click, enrol, fill, join, link_for, see
from tests.support.files import AGENTS, task_files, zipped
from tests.support.provider import KEY
from tests.support.site import PASSWORD, Site


def appoint_instructor(site, new_page, provider):
    page = new_page()
    page.goto(link := site.printed(r"(http\S+/welcome/\S+)\n"))
    see(page, "first administrator", "welcome")
    fields = {"name": "Sample Admin", "password": PASSWORD, "again": PASSWORD}
    fill(page, "Create and sign in", email="admin@example.edu", **fields)
    see(page, "no course yet", "home-empty")
    click(page, "Administration")
    fill(page, "Add instructor", email="ines@example.edu", name="Ines Sample")
    see(page, "ines@example.edu", "instructors")
    instructor = join(new_page(), link_for(page, "ines@example.edu"), "Ines Sample")
    click(page, "Private addresses")
    fill(page, "Allow address", url=provider.url)
    see(page, "Forbid", "private-addresses")
    click(page, "Account")
    click(page, "Change your password")
    see(page, "Change your password", "password")
    click(page, "Sign out")
    see(page, "Sign in", "sign-in")
    fill(page, "Sign in", login="admin@example.edu", password=PASSWORD)
    page.goto(link)
    see(page, "no longer works", "spent-link")
    return instructor


def set_up_course(page, provider):
    click(page, "New course")
    see(page, "Time zone", "new-course")
    fill(page, "Create course", name="Building Agents")
    see(page, "There are none yet", "course-empty")
    click(page, "Models")
    click(page, "Add a live model")
    prices = {"input_price": "0.25", "output_price": "2"}
    fill(page, "Save model", base_url=provider.url, model="small", key=KEY, **prices)
    fill(page, "Save budget", dollars="50")
    click(page, "Test this model")
    see(page, "It answered, and called the tool", "models")
    click(page, "small")
    see(page, "Change small", "model")
    click(page, "People")
    enrol(page, people="Sam Sample <sam@example.edu>\nkim@example.edu")
    enrol(page, people="Tao Sample <tao@example.edu>", role="TA")
    see(page, "tao@example.edu", "people")
    return link_for(page, "sam@example.edu"), link_for(page, "tao@example.edu")


def publish(page):
    click(page, "Task sets")
    unsound = zipped(task_files("sound") | task_files("lax", {"check.py": "pass"}))
    fill(page, "Upload task set", name="Tasks", archive=("tasks.zip", unsound))
    click(page, "New assignment")
    see(page, "America/New_York", "new-assignment")
    instructions = "Write a **minimal agent**:\n\n- a model client\n- three file tools"
    fill(page, "Publish", title="Homework 1", instructions=instructions, due_at="2099-01-15T23:59")
    see(page, "The untouched start passes the check", "publishing-unsound")

    click(page, "upload the set again")
    see(page, "Tasks, version 1", "task-sets")
    fill(page, "Upload task set", name="Tasks", archive=("tasks.zip", examples.starter_zip()))
    see(page, "20 tasks, 6 of them public", "task-set")
    for step in ("Assignments", "Homework 1", "Edit"):
        click(page, step)
    see(page, "Save as draft", "edit-assignment")
    fill(page, "Publish", task_set_version="Tasks, version 2")
    see(page, "Published: all 20 tasks are sound", "publishing")


def draft_on_a_live_model(page):
    for step in ("Assignments", "New assignment"):
        click(page, step)
    page.get_by_text("Packages and variables").click()
    page.get_by_text("Budgets on a live model").click()
    see(page, "Tokens for a student", "new-assignment-unfolded")
    fill(page, "Publish", title="Homework 2", due_at="2099-01-01T23:59", provider="small")
    see(page, "What small will cost", "estimate")
    click(page, "Assignments")


def hand_in(page):
    click(page, "Homework 1")
    page.get_by_text("How it starts and ends").click()
    see(page, "Line that ends it", "assignment-unfolded")
    fill(page, "Upload agent", agent=("agent.py", b"import requests"))
    see(page, "`requests` is not installed", "submission-diagnosed")
    click(page, "Homework 1")
    fill(page, "Upload agent", agent=("agent.zip", b"not a zip"))
    see(page, "agent.zip is a broken archive", "assignment-bad-upload")
    files = {"hw/agent.py": AGENTS["leaves_backups"].replace("!= 1", "> 1"), "hw/.env": "KEY=mine"}
    fill(page, "Upload agent", agent=("agent.zip", zipped(files)))
    page.evaluate("window.neverReloaded = true")
    see(page, "of 18 runs finished", "submission-running")
    see(page, "1 of 6 tasks passed all 3 runs", "submission")
    assert page.evaluate("window.neverReloaded")
    expect(page.locator("main")).to_contain_text(".env was left out")
    click(page, "✕ fail")
    see(page, ".bak, which this task does not allow", "run")

    for step in ("Building Agents", "Homework 1"):
        click(page, step)
    fill(page, "Upload agent", agent=("agent.py", AGENTS["reference"].encode()))
    expect(page.locator("main")).to_contain_text("6 of 6 tasks passed all 3 runs (61% to 100%)")
    expect(page.locator("main")).not_to_contain_text("of 14")


def test_from_publishing_to_the_gradebook(tmp_path, new_page, provider):
    with Site(tmp_path) as site:
        instructor = appoint_instructor(site, new_page, provider)
        student_link, ta_link = set_up_course(instructor, provider)
        publish(instructor)
        draft_on_a_live_model(instructor)
        student = join(new_page(), student_link, "Sam Sample")
        hand_in(student)

        ta = join(new_page(), ta_link, "Tao Sample")
        see(ta, "Homework 1", "course")
        click(ta, "Gradebook")
        expect(ta.get_by_role("row", name="Sam Sample")).to_contain_text("42 of 42")
        expect(ta.get_by_role("img", name="100%, with a 95% interval of 78% to")).to_be_visible()
        click(ta, "Submission 3 of Sam Sample")
        click(ta, "✓ pass")
        see(ta, "Hidden from students", "run-hidden")

        click(instructor, "Gradebook")
        see(instructor, "missing", "gradebook")
        instructor.get_by_label("Release although").check()
        click(instructor, "Release results")
        click(instructor, "Activity")
        see(instructor, "Released results of: Homework 1", "activity")
        student.reload()
        see(student, "14 of 14 tasks passed all 3 runs", "submission-released")
        click(student, "Homework 1")
        see(student, "You earned 100 of 100 points", "assignment")
        click(student, "Thrice")
        see(student, "Building Agents", "home")
        student.goto(ta.url)
        see(student, "There is no such page", "not-found")
        student.goto(instructor.url)
        see(student, "Only this course's instructors", "forbidden")
        assert "Traceback" not in site.output


def test_the_report_of_a_run_at_home_opens_a_transcript_from_its_grid(thrice, tmp_path, new_page):
    (tmp_path / "agent.py").write_text(AGENTS["loses_writes"].replace("!= 1", "> 1"))
    thrice("run", "agent.py", "tasks", "--probes", "--trials", 5, "--out", "out")
    page = new_page()
    page.goto((tmp_path / "out" / "report.html").as_uri())
    page.get_by_role("row", name="Reports a failed edit").get_by_role("link").click()
    expect(page.get_by_text('"old": "crane"')).to_be_visible()
    see(page, "Produced by", "report")
