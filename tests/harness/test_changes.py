import pytest

from agentcore import globs
from agentcore.changes import inspect
from agentcore.trees import FOLDER, Entry
from tests.support.files import load, make_task, task_files, tree


@pytest.mark.parametrize(
    ("pattern", "path", "allowed"),
    [
        ("*.py", "a.py", True),
        ("*.py", "tests/a.py", False),
        ("**/*.py", "a.py", True),
        ("src/**", "src/a/.b", True),
        ("src", "src/a.py", True),
        ("src/", "src/a/b.py", True),
        ("src", "src2/a.py", False),
        ("*", "a/b", False),
        ("pages/[id].js", "pages/[id].js", True),
        ("*a" * 40 + "b", "a" * 250, False),
    ],
)
def test_allowed_changes(pattern, path, allowed):
    assert globs.allows([pattern], path) is allowed


def after(task, files, ignores=()):
    return inspect(task, tree(task.start | files), ignores)


@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": "edited"},
        {"notes.txt": None},
        {"notes.txt": Entry(b"Some notes.\n", executable=True)},
        {"new.txt": ""},
        {"new": FOLDER},
    ],
)
def test_any_change_outside_is_forbidden(files):
    assert after(make_task(), files).forbidden == list(files)


def test_ignored_files_are_no_change_and_never_reach_the_check():
    (task,) = load(task_files() | {"plan.yaml": "ignore: ['*.tmp']"}).tasks
    files = {"a/__pycache__/x.pyc": "", ".git/HEAD": "", "b/x.tmp": "", "logs/run.txt": ""}
    seen = after(task, files, ["logs/"])
    assert (seen.changes, seen.folder) == ([], task.start)


def test_an_agent_cannot_ignore_the_tasks_own_files():
    seen = after(make_task(), {"notes.txt": None, "mine.txt": ""}, ["*.txt"])
    assert (seen.forbidden, seen.own_logs) == (["notes.txt"], ["mine.txt"])


def test_a_file_that_the_task_asks_for_is_never_taken_for_the_agents_log():
    seen = after(make_task({"reference/build.log": "ok"}), {"build.log": "ok"}, ["*.log"])
    assert (seen.own_logs, seen.folder["build.log"].data) == ([], b"ok")


def test_an_agent_cannot_ignore_everything():
    assert after(make_task(), {"new.txt": ""}, ["*", "**", "*.*", "[a-z]*"]).forbidden == [
        "new.txt"
    ]


def test_filling_or_emptying_a_folder_is_not_a_change_to_it():
    task = make_task({"start/out": FOLDER, "start/old/a.txt": "x"})
    seen = after(task, {"out": None, "out/b.txt": "", "old/a.txt": None, "old": FOLDER})
    assert seen.forbidden == ["old/a.txt", "out/b.txt"]
    assert seen.folder["old"] == FOLDER


def test_a_diff_shows_the_changed_lines_in_their_place():
    before = "".join(f"line {number}\n" for number in range(1, 5001))
    task = make_task({"start/settings.txt": before})
    (change,) = after(task, {"settings.txt": before.replace("line 4000\n", "\x1bnew\n")}).changes
    assert change.diff.split("\n")[:6] == [
        "@@ line 3997 @@",
        *(" line 3997", " line 3998", " line 3999"),
        *("-line 4000", "+\\x1bnew"),
    ]
