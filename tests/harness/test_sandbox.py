"""A fork of the launcher behaves as a new interpreter does, and load costs it nothing."""

import asyncio
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from agentcore.errors import InfraError
from agentcore.limits import RunLimits
from agentcore.sandbox import Job, host
from agentcore.sandbox.host import Sandbox
from tests.support.files import WORKING, tree
from tests.support.site import THRICE


def job(source, *flags, beside=None, **limits):
    files = tree({"agent.py": textwrap.dedent(source), **(beside or {})})
    command = ["python", *flags, "/agent/agent.py", "the goal"]
    return Job(
        command, {}, {"/agent": files}, RunLimits(**limits), {"A": "1"}, b"in\n", keep_work=True
    )


PROGRAMS = {
    "context": """
        import os, sys
        print(__name__, __file__, sys.argv, sys.path[0], sorted(os.environ.items()), input())
        print(os.getcwd(), sorted(os.listdir("/proc/self/fd")), sys.stdout.encoding)
    """,
    "exception": "def f(): raise ValueError('no')\nf()",
    "syntax error": "def (:",
    "exit code": "raise SystemExit(259)",
    "exit message": "import sys; sys.exit('bye')",
    "shutdown order": """
        import atexit, threading, time
        atexit.register(print, "atexit")
        threading.Thread(target=lambda: (time.sleep(0.1), print("thread"))).start()
        threading.Thread(target=time.sleep, args=[20], daemon=True).start()
    """,
    "unclosed files": """
        import zipfile
        file = open("a.txt", "w"); file.write("kept")
        archive = zipfile.ZipFile("a.zip", "w"); archive.writestr(zipfile.ZipInfo("x"), "kept")
        def keeps_globals_alive(): pass
    """,
    "pools": """
        import asyncio, concurrent.futures as futures, multiprocessing
        def double(x): return 2 * x
        if __name__ == "__main__":
            print(futures.ThreadPoolExecutor().submit(double, 1).result())
            with multiprocessing.get_context("fork").Pool(2) as pool: print(pool.map(double, [2]))
            print(asyncio.run(asyncio.to_thread(double, 3)))
    """,
}


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_a_fork_behaves_like_a_new_interpreter(sandbox, source):
    # Any flag makes the launcher start a real interpreter.
    forked, fresh = (asyncio.run(sandbox.run(job(source, *flags))) for flags in ([], ["-B"]))
    assert (forked.exit_code, forked.output, forked.work) == (
        fresh.exit_code,
        fresh.output,
        fresh.work,
    )
    assert fresh.output or fresh.work or fresh.exit_code


@pytest.mark.parametrize("source", PROGRAMS.values(), ids=PROGRAMS)
def test_a_cold_start_behaves_like_a_warm_one(sandbox, source):
    with Sandbox() as alone:
        alone.cold = True
        warm, cold = (asyncio.run(one.run(job(source))) for one in (sandbox, alone))
    assert (warm.exit_code, warm.output, warm.work) == (cold.exit_code, cold.output, cold.work)


def test_a_host_that_cannot_nest_namespaces_starts_cold(thrice, tmp_path):
    """Container runtimes answer clone3 like this."""
    refusing = """
        import errno, os, sys, pyseccomp
        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
        rules.load()
        os.execv(sys.argv[1], sys.argv[1:])
    """
    command = [sys.executable, "-c", textwrap.dedent(refusing), THRICE]
    assert "started cold" in subprocess.check_output([*command, "doctor"], text=True)
    assert "started cold" not in thrice("doctor").stdout
    report = subprocess.check_output([*command, "run", "agent.py", "tasks", "--json"], cwd=tmp_path)
    assert json.loads(report)["runs_passed"] == 3


def test_cold_runs_never_share_a_user_outside(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "cold", True)
    filling = job(
        """
        import os, time
        for _ in range(6):
            if not os.fork():
                break
        time.sleep(1)
        """,
        processes=8,
    )

    async def together():
        return await asyncio.gather(*(sandbox.run(filling) for _ in range(3)))

    assert {(one.exit_code, one.output) for one in asyncio.run(together())} == {(0, "")}


def test_only_a_kill_by_the_host_is_void(sandbox, monkeypatch):
    killed = job("import os; os.kill(os.getpid(), 9)")
    assert asyncio.run(sandbox.run(killed)).exit_code == -9
    monkeypatch.setattr("agentcore.sandbox.watch._host_kills", iter([b"0", b"1"]).__next__)
    with pytest.raises(InfraError, match="host ran out"):
        asyncio.run(sandbox.run(killed))


def test_an_agents_own_module_wins_over_an_inherited_one(sandbox):
    run = job("import logging; print(logging.MINE)", beside={"logging.py": "MINE = 1"})
    assert asyncio.run(sandbox.run(run)).output == "1\n"


def test_each_run_has_its_own_random_state(sandbox):
    run = job("import openai, random; print(random.random())")
    assert len({asyncio.run(sandbox.run(run)).output for _ in range(3)}) == 3


@pytest.mark.parametrize("cold", [False, True])
def test_waiting_for_a_core_is_not_own_time(sandbox, cold, monkeypatch):
    monkeypatch.setattr(sandbox, "cold", cold)
    burn = job("import time\nwhile time.process_time() < 0.4: pass", time_limit=1)

    async def crowd():
        return await asyncio.gather(
            *(sandbox.run(burn) for _ in range(min(6 * os.cpu_count(), 60)))
        )

    assert {(result.exit_code, result.exceeded) for result in asyncio.run(crowd())} == {(0, None)}


def test_memory_that_forks_share_counts_once(sandbox):
    source = """
        import os, time
        shared = b"x" * 60_000_000
        for _ in range(3): os.fork()
        time.sleep(0.6)
    """
    assert asyncio.run(sandbox.run(job(source, memory_mb=200))).exceeded is None


def test_a_run_that_cannot_be_confined_does_not_start(sandbox, monkeypatch):
    monkeypatch.setattr(host, "compiled_filter", lambda: b"\xff" * 8)
    with pytest.raises(InfraError, match="could not be confined"):
        asyncio.run(sandbox.run(job("print('ran')")))


def test_a_launcher_that_died_is_replaced():
    with Sandbox() as sandbox:
        asyncio.run(sandbox.run(job("pass")))
        (launcher,) = sandbox._launchers.values()
        launcher.close()
        assert asyncio.run(sandbox.run(job("print(1)"))).output == "1\n"


def test_private_paths_among_the_systems_programs_are_covered():
    listing = job("import os; print(len(os.listdir('/usr/share')))")
    with Sandbox(private=[Path("/usr/share")]) as sandbox:
        assert asyncio.run(sandbox.run(listing)).output == "0\n"


def test_runs_leave_no_descriptors_behind(attempt):
    attempt(WORKING)
    before = len(os.listdir("/proc/self/fd"))
    for _ in range(5):
        attempt(WORKING)
    assert len(os.listdir("/proc/self/fd")) <= before
