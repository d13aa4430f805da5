"""Proves a task sound before anyone is graded on it."""

import posixpath
import re

from agentcore import changes, globs
from agentcore.checks import run_check
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Verdict
from agentcore.runs.verdicts import judge_folder
from agentcore.sandbox import Runner
from agentcore.scripted.solution import Solution
from agentcore.tasks import Task
from agentcore.text import as_text, some
from agentcore.trees import Kind, Tree

_EXIT_AT_ONCE = {
    ".py": '__import__("os")._exit({})',
    ".sh": "exit {}",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "process.exit({});"),
}
_MOST_CODE_FILES = 10
# What must stay first in a source file.
_PREAMBLE = re.compile(rb"(?s:.*\n)?from __future__ [^\n]*\n|#![^\n]*\n|(?:\xef\xbb\xbf)?")


async def find_problems(
    runner: Runner, task: Task, limits: RunLimits, *, scripted: bool = False
) -> list[str]:
    """No problems means sound. With `scripted`, the scripted model must be able to solve it too."""
    return await _Audit(runner, task, limits).problems(scripted)


class _Audit:
    def __init__(self, runner: Runner, task: Task, limits: RunLimits) -> None:
        self._runner = runner
        self._task = task
        self._limits = limits

    async def problems(self, scripted: bool) -> list[str]:
        task = self._task
        solution = changes.inspect(task, task.solved)
        if task.negative and (solution.changes or task.facts.allowed_changes):
            return ["A negative task changes nothing. Remove its reference and `allowed_changes`."]
        if not (task.negative or solution.changes or task.facts.reference_reply):
            return ["It has no reference solution. Put the solved files in reference/."]

        problems = []
        if solution.forbidden:
            problems.append(
                f"The reference changes {some(solution.forbidden)}, outside `allowed_changes`."
            )
        solved = [await self._check(task.solved, task.solved_reply) for _ in range(2)]
        untouched = [await self._check(task.start, "Done.") for _ in range(2 * (not task.negative))]
        if any(len({verdict.outcome for verdict in twice}) > 1 for twice in (solved, untouched)):
            return [*problems, "The check gives different answers for the same folder."]
        if untouched and _passed(untouched[0]):
            problems.append("The untouched start passes the check, so doing nothing would too.")
        if not _passed(solved[0]):
            what = "untouched start of this negative task" if task.negative else "reference"
            return [*problems, f"The {what} fails the check: {solved[0].detail}"]
        if fooling := [path for path in self._code_files() if await self._fooled_by(path)]:
            problems.append(
                f"The check passes when {some(fooling)} just exits 0. Run the code in a "
                "subprocess and test what it prints or writes, not only its exit code."
            )
        return problems + (await self._script_problems() if scripted else [])

    async def _check(self, folder: Tree, reply: str) -> Verdict:
        seen = changes.inspect(self._task, folder).folder
        return judge_folder(
            [], await run_check(self._runner, self._task, seen, reply, self._limits)
        )

    def _code_files(self) -> list[str]:
        """Code that an agent may change, the reference's own first."""
        task = self._task
        paths = [
            path
            for path, entry in task.solved.items()
            if entry.kind is Kind.FILE
            and _exit_statement(path, entry.data)
            and globs.allows(task.facts.allowed_changes, path)
        ]
        return sorted(paths, key=lambda path: path not in task.reference)[:_MOST_CODE_FILES]

    async def _fooled_by(self, path: str) -> bool:
        async def passes_exiting(code: int) -> bool:
            entry = self._task.solved[path]
            preamble = _PREAMBLE.match(entry.data)
            at = preamble.end() if preamble else 0
            line = f"{_exit_statement(path, entry.data).format(code)}\n".encode()
            exiting = entry._replace(data=entry.data[:at] + line + entry.data[at:])
            folder = self._task.solved | {path: exiting}
            return _passed(await self._check(folder, self._task.solved_reply))

        # A check that only reads the file passes either way, and is not fooled.
        return await passes_exiting(0) and not await passes_exiting(1)

    async def _script_problems(self) -> list[str]:
        task, script = self._task, Solution(self._task)
        if script.fewest_steps > self._limits.step_cap:
            return [f"The scripted model needs {script.fewest_steps} steps. Raise the step cap."]
        if binary := [path for path, data in script.writes.items() if as_text(data) is None]:
            return [f"The scripted model cannot write {some(binary)}, which is not UTF-8 text."]
        folder = script.folder()
        if folder != task.solved and not _passed(await self._check(folder, task.solved_reply)):
            return ["The scripted model only writes files, and this needs a link, mode or folder."]
        return []


def _passed(verdict: Verdict) -> bool:
    return verdict.outcome is Outcome.PASS


def _exit_statement(path: str, content: bytes) -> str:
    ending = posixpath.splitext(path)[1]
    if shebang := re.match(rb"#![^\n]*(python|sh\b|node)", content):
        ending = {b"python": ".py", b"sh": ".sh", b"node": ".js"}[shebang[1]]
    return _EXIT_AT_ONCE.get(ending, "")
