"""A mixed assignment in Chromium: materials, rubric, two uploads, a mark and a comparison."""

from agentcore import archives
from agentcore.examples.suites import sample_suites
from tests.support.browser import click, enrol, fill, join, link_for, new_course, see
from tests.support.files import AGENTS, task_files, tree, zipped
from tests.support.site import Site

TESTS = b"import agent\ndef test_it_has_tools(): assert agent.TOOLS\n"


def work(suite, agent, **more):
    files = sample_suites()[suite] | tree({"agent.py": AGENTS[agent], **more})
    return "work.zip", archives.pack(files)


def test_a_mixed_assignment(tmp_path, new_page):
    with Site(tmp_path) as site:
        page = new_course(site, new_page())
        click(page, "People")
        enrol(page, people="Sam Sample <sam@example.edu>")
        student = join(new_page(), link_for(page, "sam@example.edu"), "Sam Sample")
        click(page, "Task sets")
        tasks = task_files("open", public=1) | task_files("secret")
        fill(page, "Upload task set", name="Tasks", archive=("tasks.zip", zipped(tasks)))
        click(page, "New assignment")
        page.get_by_label("Students hand in an eval suite").check()
        page.get_by_text("Other parts").click()
        see(page, "Files to hand in", "mixed-new")
        fill(
            page,
            "Save as draft",
            title="Project",
            due_at="2099-01-15T23:59",
            named_files="report.md",
        )
        click(page, "Materials")
        fill(page, "Add material", role="Hidden tests", file=("test_tools.py", TESTS))
        flawed = ("litters.py", AGENTS["leaves_backups"].encode())
        fill(page, "Add material", role="A flawed agent", file=flawed)
        see(page, "litters", "materials")
        click(page, "Rubric")
        fill(page, "Add", addition="Loop probes pass")
        see(page, "12 items, 110 points in all", "rubric-new")
        click(page, "Save rubric")
        click(page, "Publishing")
        click(page, "Publish on Tasks, version 1")
        see(page, "Published:", "mixed-published")

        student.reload()
        click(student, "Project")
        see(student, "At least eight tasks, three runs each", "mixed-assignment")
        fill(student, "Upload", agent=work("padded", "never_saves"))
        see(student, "4 of 9 tasks count", "suite-padded")
        see(student, "There is no report.md", "suite-padded")
        click(student, "Project")
        fill(student, "Upload", agent=work("shallow", "no_sdk", **{"report.md": "# Findings"}))
        see(student, "Slipped through", "suite-shallow")
        click(student, "Compare with another submission")
        see(student, "1 task better and 0 worse", "compare")

        click(page, "Gradebook")
        see(page, "incomplete", "mixed-gradebook")
        click(page, "Submission 2 of Sam Sample")
        fill(page, "Save mark", points="5", comment="Clear, but short.")
        see(page, "of 110 points", "suite-marked")
        click(page, "Project")
        click(page, "Rubric")
        fill(page, "See who moves", **{"0-points": "60"})
        see(page, "1 gain, 0 lose", "rubric-impact")
        fill(page, "Save rubric", reason="The agent matters more.")
        see(page, "The rubric is saved", "rubric")
        assert "Traceback" not in site.output
