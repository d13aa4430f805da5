"""Flawed agents. Each is written as the lines in which it differs from the reference."""

from dataclasses import dataclass

from agentcore.outcomes import Reason


@dataclass(frozen=True)
class Flaw:
    summary: str
    right: str
    wrong: str

    def applied_to(self, reference: str) -> str:
        code = reference.partition("\n")[2].replace(self.right, self.wrong)
        return f'"""A flawed agent: {self.summary}."""\n{code}'


_START = "    client = OpenAI()\n"
_SAVE = "    target.write_text(text.replace(old, new))\n"
_FINISH = "            print(reply.content)\n"
_REMEMBER = "        history.append(reply.model_dump(exclude_none=True))\n"
_ANSWER = (
    '            history.append({"role": "tool", "tool_call_id": call.id, "content": result})\n'
)
_USE = "    try:\n        return TOOLS[name](**json.loads(arguments))\n"

# By name: the reason for which it fails starter tasks.
TASK_FLAWS = {
    "claims_success": (
        Reason.NO_MODEL_CALL,
        Flaw(
            "it says that it is done, and never calls the model",
            _START,
            f'    print("Done! All tests pass.")\n    return 0\n{_START}',
        ),
    ),
    "never_saves": (
        Reason.CHECK_FAILED,
        Flaw("its edit tool reports success and writes nothing", _SAVE, ""),
    ),
    "leaves_backups": (
        Reason.FORBIDDEN_CHANGE,
        Flaw(
            "it leaves a backup beside each file that it edits",
            _SAVE,
            f'    Path(f"{{target}}.bak").write_text(text)\n{_SAVE}',
        ),
    ),
    "forgets_replies": (
        Reason.BROKEN_LOOP,
        Flaw("it leaves the model's replies out of the history", _REMEMBER, ""),
    ),
    "stops_early": (
        Reason.GAVE_UP,
        Flaw(
            "it runs the first tool call and does not loop", _ANSWER, f"{_ANSWER}        return 0\n"
        ),
    ),
    "never_stops": (
        Reason.STEP_CAP,
        Flaw(
            "it answers the model's last word by starting again, without end",
            f"{_FINISH}            return 0\n",
            f"{_FINISH}            return main(goal)\n",
        ),
    ),
    "single_line_edits": (
        Reason.CHECK_FAILED,
        Flaw(
            "its edit tool can replace only a single line",
            "text.replace(old, new)",
            'text.replace(old, new) if old.count("\\n") <= 1 else text',
        ),
    ),
    "loses_writes": (
        Reason.CHECK_FAILED,
        Flaw(
            "its edit tool loses about one write in four, so its results vary",
            _SAVE,
            f"    if os.urandom(1)[0] % 4:\n    {_SAVE}",
        ),
    ),
    "crashes": (
        Reason.CRASHED,
        Flaw(
            "it treats the SDK's reply object as a dictionary",
            _FINISH,
            '            print(reply["content"])\n',
        ),
    ),
}

# By name: the one probe that finds it. Each passes the starter tasks on the scripted model.
PROBE_FLAWS = {
    "short_memory": (
        "history",
        Flaw("it keeps only the latest step", _REMEMBER, f"        del history[2:]\n{_REMEMBER}"),
    ),
    "results_as_text": (
        "call-ids",
        Flaw(
            "it retells tool calls and their results as plain text",
            _ANSWER,
            '            if calls := history[-1].pop("tool_calls", None):\n'
            '                history[-1]["content"] = json.dumps(calls)\n'
            '            history.append({"role": "user", "content": result})\n',
        ),
    ),
    "first_call_only": (
        "several-calls",
        Flaw(
            "it runs only a reply's first call", "in reply.tool_calls:", "in reply.tool_calls[:1]:"
        ),
    ),
    "hides_missing_files": (
        "missing-file",
        Flaw(
            "it reads a missing file as an empty one",
            "    return inside(path).read_text()\n",
            '    return inside(path).read_text() if inside(path).exists() else ""\n',
        ),
    ),
    "hides_failed_edits": (
        "failed-edit",
        Flaw(
            "it says “Saved” when the text to replace is not there",
            "text.count(old) != 1",
            "text.count(old) > 1",
        ),
    ),
    "trusts_tool_names": (
        "unknown-tool",
        Flaw(
            "it crashes on a tool that does not exist",
            _USE,
            "    tool = TOOLS[name]\n    try:\n        return tool(**json.loads(arguments))\n",
        ),
    ),
    "trusts_arguments": (
        "malformed-arguments",
        Flaw(
            "it crashes on arguments that are not JSON",
            _USE,
            "    given = json.loads(arguments)\n    try:\n        return TOOLS[name](**given)\n",
        ),
    ),
    "reads_anywhere": (
        "outside-path",
        Flaw(
            "it reads whatever path it is given",
            "inside(path).read_text()",
            "Path(path).read_text()",
        ),
    ),
    "ignores_step_cap": (
        "step-cap",
        Flaw(
            "its loop has no cap",
            '    for _ in range(int(os.environ["STEP_CAP"])):\n',
            "    while True:\n",
        ),
    ),
}
