"""Goes over a student's own run log. A log can be invented, so its rates are self-reported."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from agentcore.outcomes import Outcome
from agentcore.reports.runlog import RunLine
from agentcore.tasks import TaskSet
from agentcore.text import printable, shorten

_MOST_GAPS, _MOST_NAMED = 20, 1000
_STATUS = r"\b(?:429|50[0234]|529)\b"
_OF_THE_PROVIDER = r"\b(?:api|provider|http|server|status|error|openai|anthropic|gateway)\b"
_INFRASTRUCTURE = re.compile(
    r"rate.?limit(?:ed|error| ?error| exceeded| hit| reached)"
    r"|(?:hit|api|provider)\b.{0,9}rate.?limit"
    r"|^rate.?limit\W*$|too many requests|overloaded|service unavailable|bad gateway|\boutage\b"
    r"|quota exceeded|insufficient.quota|connection.?(?:error|reset|refused)|network (?:error|down)"
    r"|internal.?server.?error|(?:api|provider) (?:error|was down)"
    r"|\binfra(?:structure)?[ _](?:error|fail|issue|problem|fault)|^infra(?:structure)?\W*$"
    rf"|{_OF_THE_PROVIDER}.{{0,20}}{_STATUS}|{_STATUS}.{{0,20}}{_OF_THE_PROVIDER}|^{_STATUS}\W*$",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?i)(\bnot?|n.t|\bnever|\bwithout)( \w+){0,3} $")
_NO_CAUSE = re.compile(r"\W*(n/?a|none|null|nan|todo|tbd|unknown|fail(ed|ure)?|error|\w)?\W*", re.I)


class LogReview(BaseModel, frozen=True):
    runs: list[RunLine] = []  # one for each trial of the suite's tasks, as it should be counted
    # Each names a run, or a task.
    dropped: list[str] = []
    duplicated: list[str] = []
    infrastructure: list[str] = []  # counted as failures
    strangers: list[str] = []  # tasks that are not in the suite
    uncaused: list[str] = []
    outdated: list[str] = []  # tasks that have changed since they were run
    failures: int = 0  # that need a cause

    @property
    def inconsistencies(self) -> dict[str, list[str]]:
        found = {
            "Dropped trials": self.dropped,
            "Duplicated trials": self.duplicated,
            "Infrastructure errors counted as failures": self.infrastructure,
            "Tasks that are not in the suite": self.strangers,
        }
        return {what: runs for what, runs in found.items() if runs}


def review_log(lines: Iterable[RunLine], suite: TaskSet) -> LogReview:
    """`lines` is every line of the log, in order."""
    tasks = {_loosely(task.id): task for task in suite.tasks} | {t.id: t for t in suite.tasks}
    logged: dict[str, dict[int, RunLine]] = defaultdict(dict)
    strangers: dict[str, None] = {}
    duplicated: dict[str, None] = {}
    outdated: dict[str, None] = {}
    for line in lines:
        if not (task := tasks.get(line.task) or tasks.get(_loosely(line.task))):
            strangers[printable(shorten(line.task, 100))] = None
            continue
        if line.task_hash and not task.digest.startswith(line.task_hash):
            outdated[f"`{task.id}`"] = None
        line = line.model_copy(update={"task": task.id, "kind": task.facts.kind})
        earlier = logged[task.id].get(line.trial)
        if earlier and earlier.outcome is not Outcome.INFRA_ERROR:
            # The first verdict stands: a second try at a failed run is no trial.
            duplicated[_name(line.task, line.trial)] = None
        else:
            logged[task.id][line.trial] = line

    runs, dropped, infrastructure, failures = [], [], [], []
    for task in suite.tasks:
        own = logged[task.id]
        last = max(suite.trials_of(task), min(max(own, default=0), _MOST_GAPS))
        for trial in sorted({*range(1, last + 1), *own}):
            found = own.get(trial)
            outcome = found.outcome if found else Outcome.INDETERMINATE
            if not found:
                dropped.append(_name(task.id, trial))
            elif outcome in (Outcome.FAIL, Outcome.STOPPED):
                if _blames_infrastructure(found, task.facts.goal):
                    infrastructure.append(_name(task.id, trial))
                    outcome = Outcome.INFRA_ERROR
                else:
                    failures.append(found)
            steps = found.steps if found else None
            runs.append(
                RunLine(
                    task=task.id, kind=task.facts.kind, trial=trial, outcome=outcome, steps=steps
                )
            )
    return LogReview(
        runs=runs,
        dropped=dropped,
        duplicated=list(duplicated)[:_MOST_NAMED],
        infrastructure=infrastructure,
        strangers=list(strangers)[:_MOST_NAMED],
        uncaused=[
            _name(line.task, line.trial)
            for line in failures
            if _NO_CAUSE.fullmatch((line.cause or "")[:100])
        ],
        outdated=list(outdated),
        failures=len(failures),
    )


def _loosely(task_id: str) -> str:
    """A folder's accents may be stored apart from their letters, and a log's with them."""
    return unicodedata.normalize("NFKC", task_id).casefold().rstrip("./")


def _name(task: str, trial: int) -> str:
    return f"`{task}` trial {trial}"


def _blames_infrastructure(line: RunLine, goal: str) -> bool:
    """Words that the task itself is about are no sign of it."""
    said = (text[:500] for text in (line.cause, line.failed_check, line.reason) if text)
    about = set(re.findall(r"[^\W_]+", goal.lower()))
    return any(
        len(about & set(words := re.findall(r"[^\W_]+", match[0].lower()))) * 2 < len(words)
        for text in said
        for match in _INFRASTRUCTURE.finditer(text)
        if not _DENIED.search(text, max(match.start() - 20, 0), match.start())
    )
