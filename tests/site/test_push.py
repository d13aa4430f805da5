import pytest
from django.core import serializers

from courses.models import Assignment, AuditEntry, TaskSetVersion
from tests.support.files import WORKING, task_files, zipped

SETTINGS, RUBRIC = "assignments/one/assignment.yaml", "assignments/one/rubric.yaml"
ONE = "title: Homework\ndue: 2099-03-01 23:59\ntask_set: Basics\ntrials: 2\nprobes: no\n"
FOLDER = {
    **task_files("task-sets/Basics/open", public="true"),
    **task_files("task-sets/Basics/secret"),
    SETTINGS: ONE,
    "assignments/one/instructions.md": "Write an **agent**.\n",
    RUBRIC: "- id: rate\n  type: pass_rate\n  points: 80\n- {id: style, type: manual, points: 5}\n",
    "assignments/one/provided/notes.txt": "For everyone.",
    "assignments/a-suite/assignment.yaml": """
        title: A suite
        due: 2099-04-01T12:00
        suite: true
        earlier: one
        named_files: [report.pdf]
        variables: {LEVEL: high}
        draft: true
    """,
    "assignments/a-suite/flawed-agents/lazy.py": WORKING,
}


@pytest.fixture
def push(cast, course):
    def push(changes=None, **options):
        files = {path: text for path, text in (FOLDER | (changes or {})).items() if text}
        file = ("course.zip", zipped(files))
        return cast.instructor.call("post", "push", course.pk, file=file, **options).json()

    return push


def stored():
    models = (Assignment, TaskSetVersion)
    rows = serializers.serialize(
        "json", [one for model in models for one in model.objects.order_by("pk")]
    )
    return rows, AuditEntry.objects.exclude(course=None).count()


def test_a_dry_run_says_what_a_push_then_does_and_a_second_does_nothing(push, work):
    before = stored()
    said = push(dry_run=True)
    assert stored() == before
    pushed = push()
    assert said["changes"] == pushed["changes"]
    assert pushed["changes"][0] == "Uploaded: Basics, version 1 (tasks: 2)"
    assert list(pushed["proving"].values()) == ["Homework"]
    work()
    one, suite = Assignment.objects.order_by("due_at")
    assert (one.state, one.points, one.trials, one.with_probes) == ("published", 85, 2, False)
    assert one.due_at.isoformat() == "2099-03-01T22:59:59.999999+00:00"
    assert (one.instructions, bool(one.materials.provided)) == ("Write an **agent**.", True)
    assert (suite.state, suite.earlier, suite.task_set_version) == ("draft", one, None)
    assert (suite.named_files, suite.variables) == (["report.pdf"], {"LEVEL": "high"})
    assert list(suite.materials.flawed_agents) == ["lazy"]

    before = stored()
    as_windows_has_it = {
        path: "\ufeff" + FOLDER[path].replace("\n", "\r\n")
        for path in (SETTINGS, RUBRIC, "assignments/one/instructions.md")
    }
    assert push() == push(as_windows_has_it) == {"changes": [], "notes": [], "proving": {}}
    assert stored() == before


def test_a_push_moves_no_grade_unasked(push, work, submit, finish):
    push(), work()
    assignment = Assignment.objects.get(folder="one")
    submit(assignment), finish()
    before = stored()
    heavier = {RUBRIC: "- {id: rate, type: pass_rate, points: 50}"}
    assert "say why the rubric changes" in push(heavier)["problems"][0]
    assert "publishing fixed it" in push({SETTINGS: ONE.replace("s: 2", "s: 3")})["problems"][0]
    assert "fixed once" in push({"assignments/one/provided/notes.txt": "New"})["problems"][0]
    assert stored() == before

    said = push(heavier | task_files("task-sets/Basics/third"), reason="No marks for style")
    assert "stays on Basics, version 1" in said["notes"][0]
    assert assignment.grades.get().points == 50
    assert Assignment.objects.get(folder="one").task_set_version.number == 1


def test_an_assignment_made_on_the_site_is_taken_over_by_title_and_keeps_the_rest(push, draft):
    made = draft(daily_limit=4, total_limit=9)
    assert "keeps its daily_limit," in push({SETTINGS: ONE + "total_limit:\n"})["notes"][0]
    made.refresh_from_db()
    assert (made.folder, made.daily_limit, made.total_limit) == ("one", 4, None)
    left_out = dict.fromkeys(path for path in FOLDER if "a-suite" in path)
    assert push(left_out)["notes"][1] == "A suite is not in the folder, and stays as it is."
    push({SETTINGS: ONE.replace("Homework", r'"\ud83d\ude00 \ud83d"')})
    assert Assignment.objects.get(pk=made.pk).title == "😀 \\ud83d"


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({SETTINGS: ONE + "cutof: x"}, "one: assignment.yaml: `cutof` is not a setting. Did you"),
        ({SETTINGS: "title: A"}, "`due` is missing"),
        ({SETTINGS: "title: A\ndue:"}, "`due`: This field is required."),
        ({SETTINGS: ONE + "Due: 2099-01-01 10:00"}, "gives a setting twice"),
        ({SETTINGS: ONE + "instructions: Here"}, "not both"),
        ({SETTINGS: ONE.replace("work", "work #2")}, "line 1: YAML would cut `title` off"),
        ({"assignments/one/instructions.md": "書いて".encode("shift_jis") + b"\x81"}, "as UTF-8"),
        ({"assignments/two.yaml": ONE}, "assignments/two.yaml must be a folder"),
        ({SETTINGS: "title: A\ndue: 2099-03-01"}, "`due` needs a day and a time"),
        ({SETTINGS: "title: A\ndue: 01/03/2099 10:00"}, "`due` needs a day and a time"),
        ({SETTINGS: ONE + "suite: maybe"}, "`suite` must be true or false"),
        ({SETTINGS: ONE + "team_size: [2]"}, "`team_size` cannot hold a list"),
        ({SETTINGS: ONE + "model: big"}, "The course has none named big"),
        ({SETTINGS: ONE + "points: 100"}, "not the rubric's total, 85"),
        ({SETTINGS: ONE + "earlier: a-suite"}, "goes round in a circle"),
        ({SETTINGS: None}, "There is no assignment.yaml"),
        ({"assignments/one/rubric.yml": "x"}, "Did you mean `rubric.yaml`?"),
        ({RUBRIC: "- {type: manual, points: 1}"}, "item 1: `id` is missing"),
        ({RUBRIC: "- {id: a, type: manual, points: 1, prat: b}"}, "Did you mean `part`?"),
        ({RUBRIC: "- {id: a, type: flaws, points: 1}"}, "asks for no suite"),
        ({"task-sets/Basics/open/task.yaml": "gaol: x"}, "task-sets/Basics: "),
        ({"assignments/a-suite/provided/.env": "KEY=1"}, "leave .env out"),
    ],
)
def test_a_mistake_is_named_and_nothing_changes(push, changes, problem):
    before = stored()
    assert problem in " ".join(push(changes)["problems"])
    assert stored() == before
