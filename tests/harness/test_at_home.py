import json
import os
import pty
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from agentcore import examples
from tests.support.files import AGENTS, working_then, write

# As on macOS or Windows: nothing that only Linux has can be imported, and there is no bubblewrap.
ELSEWHERE = """
import shutil, sys
for name in ("resource", "pyseccomp", "agentcore.sandbox.launcher"):
    sys.modules[name] = None
import grading.site.command as command
command._allow_many_files = lambda: None
which = shutil.which
shutil.which = lambda name, **options: None if name == "bwrap" else which(name, **options)
sys.exit(command.main())
"""


@pytest.fixture
def elsewhere(thrice, tmp_path):
    def elsewhere(*arguments):
        command = [sys.executable, "-c", ELSEWHERE, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return elsewhere


def verdicts(done):
    report = json.loads(done.stdout)
    failures = [(one["task"], one["reason"], one["detail"]) for one in report["failures"]]
    return (
        report["runs"],
        failures,
        {name: one["outcome"] for name, one in report["probes"].items()},
    )


def test_without_the_sandbox_the_verdicts_are_the_same(thrice, elsewhere, tmp_path):
    source = AGENTS["no_sdk"].replace("write_text(text)", "write_text(text.replace('30', '31'))")
    write(tmp_path, {"agent.py": source})
    arguments = ("run", "agent.py", examples.STARTER_TASKS, "--trials", 1, "--probes", "--json")
    confined, unconfined = thrice(*arguments), elsewhere(*arguments, "--no-sandbox")
    assert verdicts(confined) == verdicts(unconfined)
    assert verdicts(confined)[1]
    assert "no sandbox" in json.loads(unconfined.stdout)["versions"]["runtime"]


def test_without_the_sandbox_time_is_still_limited(elsewhere, tmp_path):
    write(
        tmp_path,
        {
            "agent.py": working_then("import time; time.sleep(60)"),
            "tasks/plan.yaml": "time_limit: 1",
        },
    )
    assert "timeout" in elsewhere("run", "agent.py", "tasks", "--trials", 1, "--no-sandbox").stdout
    assert elsewhere("check", "tasks", "--no-sandbox").returncode == 0


def test_a_host_with_no_sandbox_is_told_of_the_switch_and_the_server_has_none(thrice, elsewhere):
    refused = elsewhere("run", "agent.py", "tasks")
    assert (refused.returncode, "add --no-sandbox" in refused.stderr) == (1, True)
    for command in ("serve", "demo", "worker"):
        assert thrice(command, "--no-sandbox").returncode == 2


def test_reports_name_what_produced_them(thrice, tmp_path):
    def versions(source):
        write(tmp_path, {"agent.py": source})
        return json.loads(thrice("run", "agent.py", "tasks", "--trials", 1, "--json").stdout)[
            "versions"
        ]

    base = versions(AGENTS["reference"])
    assert base.keys() == {
        "agent",
        "system_prompt",
        "tools",
        "model",
        "task_set",
        "runtime",
        "thrice",
    }
    for words, changed in (("Look first", "system_prompt"), ("Read a text file", "tools")):
        edited = versions(AGENTS["reference"].replace(words, "Other words"))
        assert {name for name in base if base[name] != edited[name]} == {"agent", changed}


def test_the_summary_and_page_say_what_is_wrong_as_text(thrice, tmp_path):
    source = AGENTS["short_memory"].replace("print(reply.content)", "print('<script>x</script>')")
    write(tmp_path, {"agent.py": source})
    done = thrice("run", "agent.py", "tasks", "--probes", "--out", "out")
    assert "Loop probes: 8 of 9 passed\n  ✕ fail      Keeps the whole history" in done.stdout
    page = (tmp_path / "out/report.html").read_text()
    assert "1 of 1 task passed all 3 runs" in page
    assert "A model remembers nothing" in page
    assert "&lt;script&gt;x" in page
    assert "<script" not in page


def test_a_terminal_gets_a_progress_bar(thrice, tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [Path(sys.executable).with_name("thrice"), "run", "agent.py", "tasks"]
    subprocess.run(command, cwd=tmp_path, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    assert "| 0/3 [" in os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)


def test_without_the_sandbox_absolute_paths_lead_to_the_runs_own_folder(elsewhere, tmp_path):
    write(
        tmp_path,
        {"agent.py": AGENTS["reference"].replace("Read a text file.", "Read an absolute path.")},
    )
    done = elsewhere("run", "agent.py", "tasks", "--trials", 1, "--no-sandbox")
    assert done.stdout.startswith("1 of 1 task passed")
