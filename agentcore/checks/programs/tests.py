"""Runs the test files named as arguments, and reports each test after the word that it is sent."""

import json
import os
import sys
from collections.abc import Generator

import pytest
from _pytest.runner import runtestprotocol


class Reporter:
    def __init__(self, sign: str) -> None:
        self._sign = sign
        self._output = os.dup(1)  # pytest takes descriptor 1 over.
        self._seen: set[str] = set()

    def say(self, event: str, subject: object = "") -> None:
        os.write(self._output, f"{self._sign}{json.dumps([event, subject])}\n".encode())

    def pytest_sessionstart(self) -> None:
        sys.path[0] = os.getcwd()  # Only now, when pytest has imported what it needs.

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.say("failed", f"importing {report.nodeid}")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.say("collected", len(session.items))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or report.failed:
            self._seen.add(report.outcome)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if outcome := next((one for one in ("failed", "passed") if one in self._seen), None):
            self.say(outcome, nodeid.partition("::")[2])
        self._seen.clear()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        """Code under test shares this process. If a test that must fail passes, it has meddled."""
        result = yield

        def test_it() -> None:
            raise AssertionError

        decoy = pytest.Function.from_parent(session, name="test_it", callobj=test_it)
        if not any(report.failed for report in runtestprotocol(decoy, log=False)):
            self.say("rigged", "a test that must fail was made to pass")
        self.say("finished")
        return result


if __name__ == "__main__":
    here = os.path.dirname(__file__)
    reporter = Reporter(sys.stdin.readline().strip())
    options = ["-q", "--tb=short", "--no-header", "-p", "no:cacheprovider", "-c", os.devnull]
    options += ["--rootdir", here, "--confcutdir", here, "--continue-on-collection-errors"]
    pytest.main([*options, *(os.path.join(here, name) for name in sys.argv[1:])], [reporter])
