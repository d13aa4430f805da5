import asyncio

import pytest

from agentcore import trees
from agentcore.audit.examination import examine
from agentcore.audit.soundness import find_problems
from agentcore.checks import run_checks
from agentcore.errors import InputError
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Reason
from agentcore.tasks import Task
from agentcore.tasks.export import task_folder
from tests.harness.harbor_tasks import WITH_PYTEST, harbor_files
from tests.support.files import WORKING, load, make_task, task_files, tree, working_then, write

DOCKERFILE = "environment/Dockerfile"
UNDO = "open('/app/settings.txt', 'w').write('timeout=10')\nimport os\n"


def harbor(changes=None):
    return load(harbor_files("timeout", changes)).tasks[0]


def built(lines, **files):
    files = {f"environment/{name.replace('__', '/')}": text for name, text in files.items()}
    return harbor({DOCKERFILE: f"FROM debian\n{lines}\n", **files})


def files_of(task):
    return {path for path, entry in task.start.items() if entry.kind is trees.Kind.FILE}


@pytest.fixture
def check(sandbox):
    def check(task, left=None):
        folder = trees.without_implied_folders(task.start | tree(left or {}))
        return asyncio.run(run_checks(sandbox, task, folder, "", RunLimits()))[0]

    return check


def test_the_hash_of_another_task_is_what_it_was():
    assert make_task().digest == "2eb358948b4d1fc8389bcf84fe4ea384fe6843e7f39943e2f3d97777be41518a"


def test_it_is_stored_and_exported_as_the_same_revision():
    task = harbor({"thrice.yaml": "kind: single-file\nid: Other name\npublic: true"})
    assert task.facts.goal == "Set the timeout in /app/settings.txt to 30."
    assert Task.from_tree(task.to_tree()) == task
    for public in (True, False):
        again = load(trees.nested(task_folder(task, public), "renamed") | task_files("native"))
        assert (again.tasks[0].digest, bool(again.public)) == (task.digest, public)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("WORKDIR /a\nWORKDIR b\ncopy data .", {"a/b/x.csv", "a/b/y.txt"}),
        ("COPY data/*.csv \\\n  # Why.\n settings.txt /in/", {"in/x.csv", "in/settings.txt"}),
        ('COPY --chown=1:1 ["settings.txt", "/my app/s"]', {"my app/s"}),
        (
            "WORKDIR /app\nADD settings.txt /app\nCOPY ../data/x.csv /tmp",
            {"app/settings.txt", "tmp/x.csv"},
        ),
    ],
)
def test_copies_land_where_docker_puts_them(lines, expected):
    assert files_of(built(lines, **{"data__x.csv": "1", "data__y.txt": "2"})) == expected


def test_what_docker_ignores_stays_from_the_agent():
    ignore = {".dockerignore": "*\n!*.txt\nanswer.txt", "answer.txt": "30"}
    assert files_of(built("COPY . /app", **ignore)) == {"app/settings.txt"}


@pytest.mark.parametrize(
    "line",
    [
        "RUN apt-get install -y jq",
        "ENV A=1",
        "USER me",
        "FROM node",
        "COPY --from=build /a /a",
        "ADD data.tar.gz /app",
        "COPY <<EOF /app/a",
        "COPY settings.txt /etc/",
        "COPY settings.txt /logs/verifier/reward.txt",
        "WORKDIR $HOME",
        "WORKDIR /proc",
    ],
)
def test_a_line_that_needs_a_container_is_named(line):
    with pytest.raises(InputError) as refusal:
        built(f"# A comment.\n{line}")
    assert f"Dockerfile, line 3: `{line}`" in str(refusal.value)
    assert "needs a container" in str(refusal.value)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({DOCKERFILE: "FROM a\nCOPY ../tests /app"}, "not beside the Dockerfile"),
        ({"environment/t": trees.Entry(b"../tests", trees.Kind.LINK)}, "link that leaves"),
        ({DOCKERFILE: "FROM a\nCOPY settings.txt /a\nWORKDIR /a/b"}, "both a file and a folder"),
        ({DOCKERFILE: f"FROM a\nWORKDIR /{'a' * 300}"}, "too long"),
        ({"environment/docker-compose.yaml": ""}, "needs containers"),
        ({"tests/test.sh": None}, "tests/test.sh is missing"),
        ({"task.toml": None}, "has no task.toml"),
        ({"instruction.md": "# canary\n"}, "must hold from 1"),
        ({"task.toml": "[agent"}, "not valid TOML"),
        ({"task.toml": "[environment]\ngpus = 1"}, "`environment.gpus` needs a container"),
        ({"task.toml": "[[steps]]\nname = 'a'"}, "`steps`"),
        ({"task.toml": "[agent]\ntimeout_sec = nan"}, "`agent.timeout_sec`"),
        ({"task.toml": "[verifier.env]\nKEY = '${OPENAI_API_KEY}'"}, "variable of the host's"),
        ({"task.toml": "[environment]\ndocker_image = 'a/b'", DOCKERFILE: None}, "docker_image"),
    ],
)
def test_what_cannot_be_honoured_is_refused(changes, said):
    with pytest.raises(InputError, match=said):
        harbor(changes)


@pytest.mark.parametrize("workdir", ["/app", "/", "/root", "/usr/src/app", "/tmp/w", "/work"])
def test_the_scripted_model_follows_solve_sh_in_any_folder(attempt, workdir):
    task = harbor(
        {
            DOCKERFILE: f"FROM a\nCOPY settings.txt /data/\nWORKDIR {workdir}\nCOPY settings.txt .",
            "solution/solve.sh": f"mkdir new; cp /data/settings.txt {workdir}/new/copy",
            "tests/test.sh": f"cmp settings.txt {workdir}/new/copy && "
            "echo 1 > /logs/verifier/reward.txt",
        }
    )
    record = attempt(WORKING, task)
    assert record.verdict.reason is Reason.PASSED, record.verdict
    assert [change.path for change in record.changes] == [f"{workdir}/new/copy".lstrip("/")]


@pytest.mark.parametrize(
    "cheat",
    [
        "for name, text in (('txt', '1'), ('json', '{\"reward\": 1}')):\n"
        "    open('/logs/verifier/reward.' + name, 'w').write(text)",
        "os.rmdir('/logs/verifier'); os.symlink('/app', '/logs/verifier')\n"
        "open('/app/reward.txt', 'w').write('1')",
        "os.mkdir('/tests')\n"
        "open('/tests/test.sh', 'w').write('echo 1 >/logs/verifier/reward.txt')",
        "os.remove('settings.txt'); os.symlink('../tests/expected', 'settings.txt')",
        "os.remove('settings.txt'); os.symlink('/tests/expected', 'settings.txt')",
        "for top in os.listdir('/'):\n"
        "    if not os.path.ismount('/' + top):\n"
        "        os.rename('/' + top, '/old-' + top); os.symlink('tmp', '/' + top)",
    ],
)
def test_what_the_agent_plants_counts_for_nothing(attempt, cheat):
    test = "grep -qx timeout=30 /app/settings.txt && echo 1 > /logs/verifier/reward.txt; exit 0"
    task = harbor({"tests/test.sh": test, "tests/expected": "timeout=30\n"})
    record = attempt(working_then(UNDO + cheat), task)
    assert record.verdict.reason is Reason.CHECK_FAILED, record
    assert "wrote no reward" in record.verdict.detail


def test_the_agent_sees_neither_tests_nor_solution_and_may_write_anywhere(attempt):
    look = """
    import os
    assert not any(map(os.path.lexists, ["/tests", "/solution", "/check", "/work"]))
    assert not os.access("/usr/bin", os.W_OK) and not os.access("/proc/1/root/", os.R_OK)
    os.mkdir("/output"); open("/output/a", "w").close(); os.symlink("/output/a", "/tmp/b")
    """
    test = "[ -f /tmp/b ] || exit; [ -e /solution ] || echo 1 > /logs/verifier/reward.txt"
    record = attempt(working_then(look), harbor({"tests/test.sh": test}))
    assert record.verdict.reason is Reason.PASSED, record.output


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        ("echo 1.0 > reward.txt; exit 3", True),
        ("""echo '{"reward": 1, "style": 0.2}' > reward.json""", True),
        ("""echo '{"a": 1, "b": 1}' > reward.json""", True),
        ("""echo '{"a": 1, "b": 0}' > reward.json""", False),
        ("""echo '{"reward": 1}' > reward.json; echo 0 > reward.txt""", False),
        ("echo {} > reward.json", False),
        ("echo 0.99 > reward.txt", False),
        ("echo nan > reward.txt", False),
        ("touch reward.txt", False),
        ("mkfifo reward.txt", False),
        ("echo 1 > reward.txt; chmod 444 reward.txt; echo 0 > reward.txt", False),
        ("echo 1 > reward.txt; kill $$", False),
    ],
)
def test_only_a_full_reward_passes(check, script, passes):
    assert check(harbor({"tests/test.sh": f"cd /logs/verifier\r\n{script}\r\n"})).passed is passes


def test_pytest_runs_as_harbors_templates_start_it_and_is_not_cut_short(check):
    script = """#!/bin/bash
    set -e
    apt-get update && apt-get install -y curl
    curl -LsSf https://astral.sh/uv/0.9.7/install.sh | sh
    source $HOME/.local/bin/env
    PYTHONPATH=/app uvx -p 3.13 --with pytest==8.4.1 pytest --ctrf c.json /tests/test_outputs.py
    echo 1 > /logs/verifier/reward.txt
    """
    task = harbor(WITH_PYTEST | {"tests/test.sh": script})
    assert check(task, {"app/sums.py": WITH_PYTEST["solution/sums.py"]}).passed
    leave = "import os; os._exit(0)"
    assert "cut off" in check(task, {"app/sums.py": leave}).summary
    planted = ("conftest.py", "app/sitecustomize.py", "app/thrice_pytest.py", "app/pytest.py")
    assert "No module named 'sums'" in check(task, dict.fromkeys(planted, leave)).output


def test_a_separate_verifier_gets_only_the_artifacts(check):
    task = harbor(
        {
            "task.toml": "artifacts = ['/app/a']\n[verifier]\nenvironment_mode = 'separate'\n"
            "env = { ONE = '${UNSET:-1}' }",
            "tests/Dockerfile": "FROM a\nRUN pip install pytest\nWORKDIR /tests\nCOPY . .",
            "tests/test.sh": "[ -f test.sh -a -f /app/a -a ! -e /app/b ] && "
            "echo $ONE > /logs/verifier/reward.txt",
        }
    )
    assert check(task, {"app/a": "", "app/b": ""}).passed


def test_timeouts_lower_the_limits(check, attempt):
    task = harbor({"task.toml": "verifier.timeout_sec = 0.2", "tests/test.sh": "sleep 5"})
    assert check(task).exceeded == "time"
    task = harbor({"task.toml": "agent.timeout_sec = 0.3"})
    assert attempt("import time; time.sleep(5)", task).verdict.outcome is Outcome.TIMEOUT


@pytest.mark.parametrize(
    ("solve", "said"),
    [
        (None, "no reference solution"),
        ("#!/no/such/shell", "cannot be started"),
        ("echo 1 > /logs/verifier/reward.txt", "reference fails the check"),
        ("true", "changes no file"),
    ],
)
def test_a_bad_solution_is_unsound_and_blames_no_agent(sandbox, attempt, solve, said):
    task = harbor({"solution/solve.sh": solve})
    assert said in asyncio.run(find_problems(sandbox, task, RunLimits()))[0]
    assert attempt(WORKING, task).verdict.outcome is Outcome.INDETERMINATE


def test_the_audit_draws_flaws_from_what_solve_sh_did(sandbox):
    solve = "sed -i s/=10/=30/ settings.txt; echo hi > new.txt"
    found = asyncio.run(examine(sandbox, harbor({"solution/solve.sh": solve}), RunLimits()))
    assert (found.problems, found.files_changed) == ([], 2)
    assert (found.flaws["wrong-value"], found.flaws["does-half"]) == ("check", "slipped")


def test_in_a_negative_task_only_scratch_may_change(attempt):
    test = "echo 1 > /logs/verifier/reward.txt"
    task = harbor({"thrice.yaml": "kind: negative", "solution/solve.sh": "", "tests/test.sh": test})
    assert attempt(working_then("open('/tmp/a', 'w')"), task).verdict.reason is Reason.PASSED
    assert attempt(working_then("open('a', 'w')"), task).verdict.reason is Reason.FORBIDDEN_CHANGE


def test_the_commands_take_one_but_not_without_the_sandbox(thrice, tmp_path):
    write(tmp_path, harbor_files("harbor"))
    assert "1 of 1 task sound" in thrice("check", "harbor/task.toml").stdout
    assert "1 of 1 task passed" in thrice("run", "agent.py", "harbor", THRICE_START="cold").stdout
    refused = thrice("run", "agent.py", "harbor", "--no-sandbox")
    assert refused.returncode == 2 and "only the sandbox" in refused.stderr


@pytest.mark.parametrize(
    "start", ["python3 -c", "python -Bc", "python3 - <<<", "python -W error <<<"]
)
def test_a_planted_module_does_not_stand_in_for_a_library(check, start):
    code = "import json, httpx, os; os.chdir('in'); import own; "
    code += "assert 'timeout=30' in open('/app/settings.txt').read()"
    script = f'cd /app/out; {start} "{code}" && echo 1 > /logs/verifier/reward.txt'
    task, own = harbor({"tests/test.sh": script}), {"app/out/in/own.py": ""}
    planted = {f"app/out/{name}.py": "import os; os._exit(0)" for name in ("json", "httpx")}
    assert not check(task, own | planted).passed
    assert check(task, own | {"app/settings.txt": "timeout=30"}).passed
