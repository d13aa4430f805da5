"""Proves a task sound before anyone is graded on it."""

from pydantic import BaseModel

from agentcore import changes, globs
from agentcore.audit.bench import Bench, Ending
from agentcore.audit.edits import exiting
from agentcore.limits import RunLimits
from agentcore.outcomes import Outcome, Reason
from agentcore.references import with_reference
from agentcore.sandbox import Runner
from agentcore.scripted.solution import Solution
from agentcore.tasks import Task
from agentcore.tasks.checks import ToolsCheck
from agentcore.text import as_text, some

_MOST_CODE_FILES = 10


class Problem(BaseModel, frozen=True):
    text: str
    brief: str  # a clause, with {} for the task


async def find_problems(
    runner: Runner, task: Task, limits: RunLimits, *, scripted: bool = False
) -> list[str]:
    """What stops a task being published. The scripted model must be able to solve it too."""
    task, unsolved = await with_reference(runner, task, limits)
    if unsolved:
        return [unsolved]
    bench = Bench(runner, task, limits)
    # An instructor may leave a task to people's judgement, and then there is nothing to prove.
    problems = _on_paper(task, scripted) if task.only_sentences else await prove(bench)
    if scripted and not problems and (problem := await _script_problem(bench)):
        return [problem]
    return [problem.text for problem in problems]


async def prove(bench: Bench) -> list[Problem]:
    """No problems means sound."""
    task = bench.task
    if task.only_sentences:
        text = (
            "Its checks are only sentences, so its runs go to a person and it cannot be proved "
            "sound. Add a check that a program can make."
        )
        return [Problem(text=text, brief="only a person can judge {}")]
    problems = _on_paper(task, needs_reference=True)
    if problems and (task.negative or not changes.inspect(task, task.solved).forbidden):
        return problems

    def found(text: str, brief: str) -> list[Problem]:
        return [*problems, Problem(text=text, brief=brief)]

    solved = [await bench.verdict(reference := Ending(task.solved, task.solved_reply))]
    hung = solved[0].reason is Reason.CHECK_HUNG
    solved.append(solved[0] if hung else await bench.verdict(reference))
    # Where there is work to do, saying the reference's words is not doing it.
    nothing = Ending(task.start, task.solved_reply if task.solved != task.start else "Done.")
    idle = [await bench.passes(nothing) for _ in range(0 if task.negative or hung else 2)]
    if solved[0].outcome != solved[1].outcome or len(set(idle)) > 1:
        text = "The check gives different answers for the same folder."
        return found(text, "the check of {} answers by chance")
    if any(idle):
        text = "The untouched start passes the check, so doing nothing would too."
        problems = found(text, "doing nothing passes {}")
    if solved[0].outcome is not Outcome.PASS:
        what = "untouched start" if task.negative else "reference"
        text = f"The {what}{' of this negative task' * task.negative} fails the check: "
        return found(text + solved[0].detail, f"the {what} of {{}} fails its check")
    if fooling := [path for path in _code_files(task) if await _fooled_by(bench, path)]:
        text = (
            f"The check passes when {some(fooling)} just exits 0. Run the code in a subprocess and "
            "test what it prints or writes, not only its exit code."
        )
        return found(text, "code that just exits 0 passes {}")
    return problems


def _on_paper(task: Task, needs_reference: bool) -> list[Problem]:
    solution = changes.inspect(task, task.solved)
    if task.facts.harbor:
        text = "A negative task changes nothing, but its solve.sh does. Leave that empty."
        brief = "{} is negative but has changes"
        return [Problem(text=text, brief=brief)] if solution.forbidden else []
    if task.negative and (solution.changes or task.facts.allowed_changes):
        text = "A negative task changes nothing. Remove its reference and `allowed_changes`."
        return [Problem(text=text, brief="{} is negative but has changes")]
    if needs_reference and not (task.negative or solution.changes or task.facts.reference_reply):
        text = "It has no reference solution. Put the solved files in reference/."
        return [Problem(text=text, brief="{} has no reference solution")]
    if solution.forbidden:
        text = f"The reference changes {some(solution.forbidden)}, outside `allowed_changes`."
        return [Problem(text=text, brief="the reference of {} changes a file that it may not")]
    return []


def _code_files(task: Task) -> list[str]:
    """Code that an agent may change, the reference's own first."""
    paths = [
        path
        for path, entry in task.solved.items()
        if globs.allows(task.facts.allowed_changes, path) and exiting(path, entry, 0)
    ]
    return sorted(paths, key=lambda path: path not in task.reference)[:_MOST_CODE_FILES]


async def _fooled_by(bench: Bench, path: str) -> bool:
    async def passes_exiting(code: int) -> bool:
        folder = bench.task.solved | exiting(path, bench.task.solved[path], code)
        return await bench.passes(Ending(folder, bench.task.solved_reply))

    # A check that only reads the file passes either way, and is not fooled.
    return await passes_exiting(0) and not await passes_exiting(1)


async def _script_problem(bench: Bench) -> str:
    task, script = bench.task, Solution(bench.task)
    if script.fewest_steps > bench.limits.step_cap:
        return f"The scripted model needs {script.fewest_steps} steps. Raise the step cap."
    if binary := [path for path, data in script.writes.items() if as_text(data) is None]:
        return f"The scripted model cannot write {some(binary)}, which is not UTF-8 text."
    if any(isinstance(check, ToolsCheck) and check.required for check in task.facts.checks):
        return "The scripted model chooses its own calls, so `required` tools need a live model."
    folder = script.folder()
    if folder != task.solved and not await bench.passes(Ending(folder, task.solved_reply)):
        return "The scripted model only writes files, and this needs a link, mode or folder."
    return ""
