"""A TA's afternoon, by keyboard, on a real site."""

from playwright.sync_api import expect

from tests.support.browser import click, enrol, fill, join, link_for, new_course, see
from tests.support.files import AGENTS, WORKING, task_files, zipped
from tests.support.site import Site

HOSTILE = "<script>window.hit=1</script><img src=x onerror=window.hit=1>"
PRINTS = f"import os; os.write(1, {HOSTILE!r}.encode() + b'\\x1b[2J\\xff\\xfe')\n"
STRAY = f"open(b'<img src=x onerror=hit=1>\\x1b\\xff', 'w').write({HOSTILE!r})\n"
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R>>endobj\n"
    b"4 0 obj<</Length 20>>stream\n20 20 260 60 re f   \nendstream endobj\ntrailer<</Root 1 0 R>>"
)
SENTENCE = "[{type: rubric, assert: It read the file before changing it}]"


def keys(page, *presses):
    """A list is typed, and the rest are keys."""
    for press in presses:
        page.keyboard.type(press[0]) if isinstance(press, list) else page.keyboard.press(press)


def go(page, *presses):
    with page.expect_navigation():
        keys(page, *presses)


def inert(page):
    assert page.evaluate("window.hit") is None
    assert not page.locator("main script, main img").count()
    assert "\x1b" not in page.content()


def test_a_ta_clears_the_queue_by_keyboard(tmp_path, new_page):
    with Site(tmp_path) as site:
        teacher = new_course(site, new_page())
        people = {}
        for role, names in (("TA", ["tam"]), ("Student", ["ada", "bo"])):
            click(teacher, "People")
            enrol(teacher, people="\n".join(f"{one}@example.edu" for one in names), role=role)
            for name in names:
                link = link_for(teacher, f"{name}@example.edu")
                people[name] = join(new_page(), link, f"{name.title()} Sample")
        tam, ada, bo = people.values()
        click(teacher, "Task sets")
        tasks = task_files("open-task", public=1) | task_files("secret-task", checks=SENTENCE)
        fill(teacher, "Upload task set", name="Tasks", archive=("t.zip", zipped(tasks)))
        teacher.goto(f"{site.url}/courses/1/assignments/new/")
        teacher.get_by_text("Other parts").click()
        teacher.get_by_label("Run the loop probes").uncheck()
        form = {"title": "Homework", "due_at": "2099-01-01T12:00", "trials": "2"}
        fill(teacher, "Publish", named_files="report.md", **form)
        see(teacher, "No manual reviews for 1 task", "publishing-reviews")
        teacher.get_by_role("button", name="Publish on").click()
        see(teacher, "Published", "publishing-done")

        report = {
            "report.md": f"# What I built\n\nA **small** loop.\n\n{HOSTILE}",
            "slides.pdf": PDF,
        }
        for student in (ada, bo):
            student.goto(f"{site.url}/assignments/1/")
            files = report | {
                "agent.py": PRINTS + AGENTS["never_saves"],
                f"{HOSTILE[25:].replace('/', '')}.txt": "x",
            }
            fill(student, "Upload", agent=("work.zip", zipped(files)))
            see(student, "0 of 2 runs passed", "submission-failing")
        receipt = ada.url
        ada.locator("a.outcome").first.click()
        fill(ada, "Save the cause", category="Tool", line="My write tool never saves")
        see(ada, "The student's cause (tool)", "run-own-cause")
        inert(ada)

        tam.goto(f"{site.url}/assignments/1/gradebook/")
        expect(tam.locator("main")).not_to_contain_text("being graded")
        tam.goto(f"{site.url}/assignments/1/review/")
        see(tam, "4 of 4 cases left", "review")
        go(tam, "Enter")
        see(tam, "What I built", "case-marks")
        inert(tam)
        go(tam, "m", ["8"], "Tab", ["A clear report"], "Control+Enter")
        see(tam, "Mark submission 1 of", "case-marks-next")
        go(tam, "n")
        see(tam, "Open it by itself", "case-pdf")
        go(tam, "m", ["8"], "Tab", ["A clear report"], "Control+Enter")
        for _ in range(2):
            see(tam, "4 failures of", "case-failures")
            is_public = "open-task" in tam.inner_text("h1")
            go(tam, "n")
            expect(tam.locator("main")).to_contain_text("(2 of 4)")
            keys(tam, "w", "t", "Tab", ["Writes are lost"], "Escape", "j", "j", "c")
            expect(tam.locator("[name=call]")).to_have_value("2")
            go(tam, [f"Save it {HOSTILE}" if is_public else "Only for staff"], "Control+Enter")
        see(tam, "0 of 4 cases left", "review-clear")

        ada.goto(receipt)
        expect(ada.locator("main")).not_to_contain_text("Save it")
        expect(ada.locator("main")).not_to_contain_text("A clear report")
        teacher.goto(f"{site.url}/assignments/1/gradebook/")
        teacher.get_by_label("Release although").check()
        click(teacher, "Release results")
        ada.reload()
        ada.get_by_text("Request a regrade").click()
        fill(ada, "Send the request", text=f"It works at home {HOSTILE}")
        click(teacher, "Withdraw results")

        tam.reload()
        go(tam, "]")
        see(tam, "Ada Sample requests a regrade", "case-request")
        go(tam, "c", ["Partly right"], "Escape", "v", "g", "Tab", ["5"], "Control+Enter")
        see(tam, "Nothing else is waiting", "review-clear")
        ada.reload()
        see(ada, "answer appears here when results are released", "submission-request")
        expect(ada.locator("main")).not_to_contain_text("Partly right")

        teacher.get_by_label("Release although").check()
        click(teacher, "Release results")
        ada.reload()
        see(ada, "13 of 100 points", "submission-reviewed")
        for text in ("Granted", "Partly right", "A clear report", f"Save it {HOSTILE}"):
            expect(ada.locator("main")).to_contain_text(text)
        expect(ada.locator("main")).not_to_contain_text("Only for staff")
        inert(ada)
        with ada.expect_navigation():
            click(ada, "open-task, run 1")
        go(ada, "/", ["timeout"], "Enter")
        see(ada, "matches", "run-search")
        go(ada, "t")
        see(ada, "These runs did the same", "trials")

        bo.goto(f"{site.url}/assignments/1/")
        fill(bo, "Upload", agent=("agent.py", (PRINTS + STRAY + WORKING).encode()))
        see(bo, "0 of 2 runs passed", "submission-stray")
        bo.locator("a.outcome").first.click()
        tam.goto(bo.url)
        see(tam, "onerror=hit=1>\\x1b\\udcff added", "run-hostile")
        inert(tam)
        go(tam, "s")
        go(tam, "c", [HOSTILE], "Tab", ["2"], "Control+Enter")
        see(tam, HOSTILE, "source")
        inert(tam)
        assert "unsafe" not in tam.reload().headers["content-security-policy"]
        click(teacher, "Task health")
        see(teacher, "Writes are lost", "health")
        click(teacher, "secret-task")
        see(teacher, "passed secret-task", "task-runs")
        click(teacher, "Run queue")
        click(teacher, "Pause")
        see(teacher, "Paused", "queue")
        teacher.goto(f"{site.url}/assignments/1/judge/")
        see(teacher, "There is no judge", "judge-none")
