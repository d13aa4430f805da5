"""Reads an Inspect log as run log lines. What cannot be told to be a pass or not is refused."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from pydantic import ValidationError

from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.outcomes import Outcome
from agentcore.reports.inspect_logs import OURS
from agentcore.reports.inspect_logs.files import Log, Sample, Score, open_log
from agentcore.reports.runlog import RunLine
from agentcore.text import printable, shorten, some

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_MOST_RUNS = 1_000_000


def read_inspect_log(
    path: str, data: bytes, scorer: str | None, limits: UploadLimits
) -> list[RunLine]:
    log = open_log(path, data, limits)
    if not log.samples:
        raise InputError(
            f"{path} holds no samples. Let the eval finish, and run it without --no-log-samples."
        )
    is_ours = OURS in (log.eval.metadata or {})
    scorer = _chosen(path, log.samples, scorer, is_ours)
    lines: dict[tuple[str, int], RunLine] = {}
    for sample in log.samples:
        where = printable(f"{path}, sample {shorten(sample.id, 100)}, epoch {sample.epoch}")
        line = _line(where, sample, _scores(sample).get(scorer), log.eval.model)
        line = _as_we_wrote_it(sample, line) if is_ours else line
        if lines.setdefault((line.task, line.trial), line) is not line:
            raise InputError(f"{where} is there twice. Give each sample an id of its own.")
    # In ours each run has a sample, and tasks may differ in their trials.
    for task, trial in () if is_ours else _planned(path, log, len(lines)):
        if (task, trial) not in lines:
            detail = f"The log has no such sample. Its status is {printable(log.status)}."
            lines[task, trial] = RunLine(
                task=task, trial=trial, outcome=Outcome.INDETERMINATE, detail=detail
            )
    return list(lines.values())


def _planned(path: str, log: Log, found: int) -> Iterator[tuple[str, int]]:
    ids, epochs = log.eval.dataset.sample_ids, log.eval.config.epochs or 1
    whole = log.status == "success" and not (log.results and log.results.total_samples > found)
    if ids is None and not whole:
        raise InputError(
            f"{path} is unfinished, and does not list its samples. Finish it with "
            "`inspect eval-retry`."
        )
    ids = ids or [sample.id for sample in log.samples or ()]
    if len(set(ids)) * epochs > _MOST_RUNS:
        raise InputError(f"{path} plans more than the limit of {_MOST_RUNS:,} runs.")
    return product(dict.fromkeys(one.strip() for one in ids), range(1, epochs + 1))


def _scores(sample: Sample) -> dict[str, Score]:
    """Each part of a score that has several is named `scorer.part`."""
    found = {}
    for name, score in (sample.scores or {}).items():
        if isinstance(score.value, dict):
            for part, value in score.value.items():
                found[f"{name}.{part}"] = score.model_copy(update={"value": value})
        else:
            found[name] = score
    return found


def _chosen(path: str, samples: Sequence[Sample], asked: str | None, is_ours: bool) -> str:
    names = {name for sample in samples for name in _scores(sample)}
    # A scorer with parts has none in a sample that it could not score.
    names -= {name.rpartition(".")[0] for name in names}
    listed = printable(some(sorted(names), 20))
    if asked in names:
        return asked
    if is_ours and names <= {OURS}:
        return OURS
    if not names and not all(sample.error for sample in samples):
        raise InputError(f"{path} has no scores. Score it with `inspect score`.")
    if asked and names:
        raise InputError(f"{path} has no score named {printable(asked)}. It has {listed}.")
    if len(names) > 1:
        raise InputError(f"{path} has several scores: {listed}. Choose one with --scorer.")
    return next(iter(names), "")


def _number(where: str, value: Any) -> float | None:
    """As Inspect reads it, except that it takes a value that it does not know for 0."""
    if isinstance(value, str):
        value = _LETTERS.get(value, _WORDS.get(value.lower(), value))
    with suppress(TypeError, ValueError, OverflowError):
        if value is None or math.isnan(number := float(value)):
            return None
        if 0 <= number <= 1:
            return number
    raise InputError(
        f"{where}: the score “{printable(shorten(str(value), 60))}” is neither a pass nor a "
        "failure. Use a scorer that gives C, I, P or N, true or false, or a number from 0 to 1."
    )


def _line(where: str, sample: Sample, score: Score | None, model: str) -> RunLine:
    value = _number(where, score.value) if score and not sample.invalidation else None
    limit = sample.limit.type if sample.limit else None
    detail = (score and score.explanation) or ""
    if sample.invalidation:
        outcome, detail = Outcome.INDETERMINATE, "The sample was invalidated."
    elif value is None and sample.error:
        outcome, detail = Outcome.INFRA_ERROR, sample.error.message
    elif value is None:
        outcome, detail = Outcome.INDETERMINATE, f"It was not scored. {detail}"
    elif value == 1:
        outcome = Outcome.PASS
    elif limit:
        outcome = Outcome.TIMEOUT if limit in ("time", "working") else Outcome.STOPPED
        detail = f"It reached its {limit} limit. {detail}"
    else:
        outcome = Outcome.FAIL
        detail = f"It scored {value:g}, and a pass takes 1. {detail}" if value else detail
    replies = [one for one in sample.messages if one.role == "assistant" and one.source != "input"]
    used = sample.model_usage.values()
    counts = {
        "steps": len(replies),
        "tool_calls": sum(len(reply.tool_calls or ()) for reply in replies),
        "tokens_in": sum(
            one.input_tokens
            + (one.input_tokens_cache_read or 0)
            + (one.input_tokens_cache_write or 0)
            for one in used
        ),
        "tokens_out": sum(one.output_tokens for one in used),
    }
    return RunLine(
        task=printable(sample.id),
        trial=sample.epoch,
        outcome=outcome,
        credit=value if value and value < 1 else None,
        detail=printable(shorten(detail, 300)) or None,
        versions={"model": printable(model)},
    ).model_copy(update=counts if sample.messages else {})


def _as_we_wrote_it(sample: Sample, read: RunLine) -> RunLine:
    """Our own line says more, and stands unless the score was changed in Inspect since."""
    try:
        written = RunLine.model_validate((sample.metadata or {}).get(OURS))
    except ValidationError:
        return read
    outcomes = (written.outcome, read.outcome)
    if len({(one.decided, one is Outcome.PASS) for one in outcomes}) == 1:
        return written
    return read.model_copy(update={"task_hash": written.task_hash, "kind": written.kind})
