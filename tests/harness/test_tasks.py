import json

import pytest

from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.tasks import Task, load_tasks, read_tasks
from tests.support.files import TASK, load, make_task, task_files, tree, write, zipped


def test_defaults():
    loaded = load(task_files())
    (task,) = loaded.tasks
    assert (task.id, loaded.public, loaded.plan.trials) == ("timeout", frozenset(), 3)
    assert sorted(task.start) == ["notes.txt", "settings.txt"]
    assert task.solved["settings.txt"].data == b"name=demo\ntimeout=30\n"


def test_the_hash_follows_content_and_not_visibility_or_layout():
    digest = make_task().digest
    assert make_task(public="true").digest == digest
    assert load({f"a/b/{path}": t for path, t in task_files().items()}).tasks[0].digest == digest
    for path in ("start/notes.txt", "check.py", "reference/settings.txt", "checks/extra.txt"):
        assert make_task({path: "changed"}).digest != digest


def test_a_stored_task_comes_back_whole():
    task = make_task({"checks/a.txt": "x"}, reference_deletes="notes.txt", severity="high")
    assert Task.from_tree(task.to_tree()) == task
    assert "notes.txt" not in task.solved


@pytest.mark.parametrize(
    "changes",
    [
        {"task.yaml": "\ufeff" + TASK["task.yaml"].replace("\n", "\r\n")},
        {"task.yaml": TASK["task.yaml"].encode("utf-16")},
        {"task.yaml": "Goal: Set the timeout to 30\nallowed_changes: .\\settings.txt\npublic:\n"},
        {"task.yaml": None, "Task.YML": TASK["task.yaml"]},
        {"check.py": TASK["check.py"].replace("\n", "\r\n")},
        {
            "task.yaml": None,
            "task.json": json.dumps(
                {"goal": "Set the timeout to 30", "allowed_changes": ["settings.txt"]}
            ),
        },
    ],
)
def test_files_as_people_save_them(changes):
    assert make_task(changes).digest == make_task().digest


def test_values_stay_as_typed():
    task = make_task(id="01", kind="Single File", must_pass="yes")
    assert (task.id, task.facts.kind, task.facts.must_pass) == ("01", "single-file", True)


def test_a_plan_may_hold_its_tasks_and_describe_itself():
    plan = """
        project: demo
        task_mix: {single-file: 1}
        trials: 2
        step_cap: 7
        ignore: ["*.log"]
        tasks:
          - id: timeout
            goal: Set the timeout to 30
          - id: elsewhere
            goal: The same again
            public: true
            start_state: timeout/start/
            check: tasks/timeout/check.py
            reference_solution: timeout/reference
    """
    loaded = load(task_files(changes={"task.yaml": None}) | {"plan.yaml": plan})
    elsewhere, timeout = loaded.tasks
    assert (loaded.plan.trials, loaded.plan.step_cap, loaded.public) == (2, 7, {"elsewhere"})
    assert (elsewhere.start, elsewhere.solved) == (timeout.start, timeout.solved)
    assert timeout.facts.ignore == ("*.log",)


def test_documents_inside_a_task_are_only_content():
    task = make_task({"start/task.yaml": "x: 1", "start/sub/plan.yaml": "[", "start/.env": "A=1"})
    assert {"task.yaml", "sub/plan.yaml", ".env"} < task.start.keys()


def test_one_task_loads_from_its_folder_file_or_archive(tmp_path):
    write(tmp_path, task_files() | {"timeout.zip": zipped(TASK)})
    for path in ("timeout", "timeout/task.yaml", "timeout.zip"):
        assert read_tasks(tmp_path / path, UploadLimits()).tasks == (make_task(),)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "x"}, "no tasks here"),
        (
            task_files("a") | task_files("b", {"task.yaml": None, "task.yaml.txt": "goal: x"}),
            "tasks/b looks like a task",
        ),
        (task_files(publik="true"), "timeout/task.yaml: `publik` .* Did you mean `public`"),
        (task_files(public="maybe"), "`public`: .*boolean"),
        (task_files(goal="again"), "line 3: `goal` is given twice"),
        (task_files(setup="a: b"), "line 3: .*quotes"),
        (task_files(trials=21), "limit of 20"),
        (task_files(changes={"task.yaml": "kind: x"}), "`goal` is missing"),
        (task_files(changes={"task.yaml": "- a"}), "`name: value`"),
        (task_files(changes={"task.yaml": 'goal: "a\\0b"'}), "control characters"),
        (task_files(changes={"task.yaml": b"goal: caf\xe9"}), "UTF-8"),
        (task_files(changes={"task.yaml": "[" * 5000}), "cannot be read"),
        (task_files(changes={"check.py": None}), "no check script"),
        (task_files(changes={"start/notes.txt": None, "start/settings.txt": None}), "no start/"),
        (task_files(start_state="../../etc"), "not in the upload"),
        (task_files(start_state="."), "the agent would see"),
        (task_files(changes={"checks/r/a": ""}, reference_solution="checks/r"), "check would see"),
        (task_files(reference_deletes="gone.txt"), "gone.txt, which is not in"),
        (task_files("a", id="same") | task_files("b", id="same"), "another task has the id `same`"),
        (task_files() | {"plan.yaml": "trails: 3"}, "plan.yaml: `trails` .* `trials`"),
        (task_files() | {"plan.yaml": "task: {goal: x}"}, "needs an `id`"),
    ],
)
def test_bad_tasks_name_the_file_and_the_cause(files, message):
    with pytest.raises(InputError, match=message):
        load(files)


def test_every_bad_task_is_reported_at_once():
    with pytest.raises(InputError) as caught:
        load(task_files("a", oops=1) | task_files("b") | task_files("c", {"check.py": None}))
    assert [problem.split("/")[1] for problem in caught.value.problems] == ["a", "c"]


def test_too_many_tasks():
    with pytest.raises(InputError, match="limit of 1"):
        load_tasks(tree(task_files("a") | task_files("b")), "", UploadLimits(max_tasks=1))
