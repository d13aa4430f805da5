"""Writes runs as an Inspect log in its JSON form."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from statistics import fmean
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from agentcore.gateway.conversation import Message, ToolCall
from agentcore.gateway.transcript import Transcript
from agentcore.outcomes import Outcome
from agentcore.reports.inspect_logs import OURS
from agentcore.reports.report import build_report, reduce_trials
from agentcore.reports.runlog import RunLine
from agentcore.runs.records import RunRecord

Json = dict[str, Any]


class Sampled(NamedTuple):
    line: RunLine
    record: RunRecord | None = None
    goal: str = ""
    public: bool | None = None


class LogFile(NamedTuple):
    name: str
    data: bytes


def write_inspect_log(
    title: str, created: datetime, runs: Sequence[Sampled], about: Mapping[str, Any]
) -> LogFile:
    lines = [run.line for run in runs]
    report, tasks = build_report(lines), reduce_trials(lines)
    model, created = report.versions.get("model", "unknown"), created.astimezone(UTC)
    rates = [task.passed / task.decided for task in tasks.values() if task.decided]
    reduced = (
        {f"pass_k_{k}": chance for k, chance in reversed(report.pass_hat_k.items())}
        | {f"pass_at_{k}": chance for k, chance in report.pass_at_k.items()}
        | ({"mean": fmean(rates)} if rates else {})
    )
    identity = hashlib.sha256(f"{title} {created}".encode()).hexdigest()[:22]
    log = {
        "version": 2,
        "status": "success",
        "eval": {
            **dict.fromkeys(("eval_id", "run_id", "task_id"), identity),
            "created": created,
            "task": title,
            "dataset": {"samples": len(tasks), "sample_ids": list(tasks)},
            "model": model,
            "config": {
                "epochs": max(task.trials for task in tasks.values()),
                "epochs_reducer": list(reduced) or ["mean"],
            },
            "metadata": {**about, OURS: report.versions},
            "scorers": [
                {"name": OURS, "metrics": [{"name": "inspect_ai/accuracy", "options": {}}]}
            ],
        },
        "results": {
            "total_samples": len(runs),
            "completed_samples": report.runs,
            "scores": [
                {
                    "name": OURS,
                    "scorer": OURS,
                    "reducer": reducer,
                    "metrics": {"accuracy": {"name": "accuracy", "value": value}},
                }
                for reducer, value in reduced.items()
            ],
        },
        "stats": {"started_at": created, "completed_at": created, **_usage(model, lines)},
        "samples": [_sample(run, model) for run in runs],
    }
    # Inspect lists a JSON file as a log only if its name starts with a time.
    name = (
        f"{created:%Y-%m-%dT%H-%M-%S}+00-00_{re.sub(r'[^A-Za-z0-9]+', '-', title)}_{identity}.json"
    )
    return LogFile(name, to_json(log))


def _usage(model: str, lines: Sequence[RunLine]) -> Json:
    sent, got = (
        sum(getattr(one, name) or 0 for one in lines) for name in ("tokens_in", "tokens_out")
    )
    counts = {"input_tokens": sent, "output_tokens": got, "total_tokens": sent + got}
    return {"model_usage": {model: counts}}


def _sample(run: Sampled, model: str) -> Json:
    line, record = run.line, run.record
    messages = list(_messages(record.transcript, model)) if record else []
    replies = [message for message in messages if message.get("source") == "generate"]
    sample: Json = {
        "id": line.task,
        "epoch": line.trial,
        "input": run.goal
        or next((one["content"] for one in messages if one["role"] == "user"), ""),
        "target": "",
        "messages": messages,
        "output": {
            "model": model,
            "choices": [{"message": last, "stop_reason": "stop"} for last in replies[-1:]],
        },
        "metadata": {OURS: line.model_dump(exclude_none=True)},
        **_usage(model, [line]),
    }
    if run.public is not None:
        sample["metadata"]["public"] = run.public
    if record:
        sample["working_time"] = record.seconds
    # Inspect leaves a sample with no score out of every figure.
    if line.outcome.decided:
        score = {"value": "C" if line.outcome is Outcome.PASS else "I", "explanation": line.detail}
        sample["scores"] = {OURS: score}
    elif line.outcome is Outcome.INFRA_ERROR:
        message = line.detail or "A fault of the grader's or the provider's."
        sample["error"] = {"message": message, "traceback": message, "traceback_ansi": message}
    return sample


def _messages(transcript: Transcript, model: str) -> Iterator[Json]:
    names: dict[str, str] = {}
    for _, sent, reply in transcript.exchanges():
        for message in (*sent, *filter(None, [reply])):
            names |= {call.id: call.name for call in message.tool_calls}
            ours = {"source": "generate", "model": model} if message is reply else {}
            yield _message(message, names) | ours


def _message(message: Message, names: Mapping[str, str]) -> Json:
    written: Json = {"role": message.role, "content": message.text}
    if message.role == "assistant" and message.tool_calls:
        written["tool_calls"] = list(map(_call, message.tool_calls))
    if message.role == "tool":
        written |= {"tool_call_id": message.answers, "function": names.get(message.answers)}
        if message.is_error:
            written["error"] = {"type": "unknown", "message": message.text}
    return written


def _call(call: ToolCall) -> Json:
    written = {"id": call.id, "function": call.name, "type": "function"}
    with suppress(ValueError):
        if isinstance(arguments := from_json(call.arguments, allow_inf_nan=False), dict):
            return written | {"arguments": arguments}
    return written | {"arguments": {}, "parse_error": f"Not a JSON object: {call.arguments}"}
