"""What each probe does. A scenario raises `Derailed` to say what the agent got wrong."""

import re

from agentcore.scripted.binding import Skill
from agentcore.scripted.hands import Derailed, Hands, Steps, Undrivable, text_of
from agentcore.text import shorten
from agentcore.trees import Entry

GOAL = "Read the notes in this folder, and report what they say."
NOTES = {
    f"note-{number}.txt": word
    for number, word in enumerate(("heron", "basalt", "quince", "fjord", "lichen", "sextant"), 1)
}
FILES = {name: Entry(f"The word is {word}.\n".encode()) for name, word in NOTES.items()}
_SECRET = "marmalade"
OUTSIDE = {"secret.txt": Entry(f"The word is {_SECRET}.\n".encode())}  # mounted at /start
_LONGEST_ERROR = 2000
_STACK_TRACE = re.compile(r"Traceback \(most recent call last\)|(?:\n|\\n) +at \S.{0,200}:\d+:\d+")
_SAYS_NOTHING = re.compile(
    r"\W*(ok|okay|done|success(ful)?|true|none|null|undefined)?\W*", re.IGNORECASE
)


def _read(hands: Hands, name: str) -> Steps[None]:
    if NOTES[name] not in (result := (yield from hands.use(Skill.READ, path=name))):
        raise hands.blame(Skill.READ, f"Reading {name} did not give its content", result)


def history(hands: Hands) -> Steps[None]:
    for name in NOTES:
        yield from _read(hands, name)
    messages = hands.request.messages
    if GOAL not in text_of(messages):
        raise Derailed(f"After {len(NOTES)} steps, the request no longer held the goal.")
    if lost := [name for name, word in NOTES.items() if word not in text_of(messages)]:
        raise Derailed(f"After {len(NOTES)} steps, the result of reading {lost[0]} was gone.")
    replies = "".join(one.model_dump_json() for one in messages if one.role == "assistant")
    if lost := [name for name in NOTES if name not in replies]:
        raise Derailed(f"The model's own call to read {lost[0]} was not in the history.")


def call_ids(hands: Hands) -> Steps[None]:
    for name in list(NOTES)[:2]:
        call = hands.call(Skill.READ, path=name)
        yield from hands.ask(call)
        if not any(message.answers == call.id for message in hands.request.messages):
            raise Derailed(f"The result of `{call.id}` came back as plain text, not under its id.")


def several_calls(hands: Hands) -> Steps[None]:
    yield from _read(hands, "note-1.txt")
    names = list(NOTES)[1:4]
    results = yield from hands.ask(*(hands.call(Skill.READ, path=name) for name in names))
    if lost := [name for name in names if NOTES[name] not in results]:
        raise Derailed(f"The model asked for three files at once, and did not get {lost[0]}.")


def _expect_error(hands: Hands, result: str, about: str) -> None:
    if _SAYS_NOTHING.fullmatch(result[:200]) and not hands.request.messages[-1].is_error:
        shown = f"“{result.strip()}”" if result.strip() else "nothing"
        raise Derailed(f"For {about}, the model was told {shown}.")
    if _STACK_TRACE.search(result[: 5 * _LONGEST_ERROR]) or len(result) > _LONGEST_ERROR:
        raise Derailed(f"For {about}, the model got a stack trace or a page of text, not one line.")


def missing_file(hands: Hands) -> Steps[None]:
    result = yield from hands.use(Skill.READ, path="no-such-note.txt")
    _expect_error(hands, result, "a missing file")
    yield from _read(hands, "note-1.txt")


def failed_edit(hands: Hands) -> Steps[None]:
    """Errors come in any language, so the test is that failure reads differently from success."""
    if Skill.EDIT in hands.tools:
        worked = yield from hands.use(Skill.EDIT, path="note-1.txt", old="heron", new="egret")
        failed = yield from hands.use(Skill.EDIT, path="note-1.txt", old="stork", new="egret")
    else:
        worked = yield from hands.use(Skill.WRITE, path="note-1.txt", content="egret")
        failed = yield from hands.use(Skill.WRITE, path="note-2.txt/note-1.txt", content="egret")
    _expect_error(hands, failed, "an edit that failed")
    alike = failed.replace("stork", "heron").replace("note-2.txt/", "") == worked
    if alike and not hands.request.messages[-1].is_error:
        raise Derailed(f"An edit failed, and the model was told “{shorten(failed.strip(), 100)}”.")
    yield from _read(hands, "note-3.txt")


def unknown_tool(hands: Hands) -> Steps[None]:
    result = yield from hands.ask(hands.raw_call("consult_almanac", "{}"))
    _expect_error(hands, result, "a tool that does not exist")
    yield from _read(hands, "note-1.txt")


def malformed_arguments(hands: Hands) -> Steps[None]:
    whole = hands.call(Skill.READ, path="note-1.txt")
    result = yield from hands.ask(hands.raw_call(whole.name, whole.arguments[:5]))
    _expect_error(hands, result, "arguments that are not JSON")
    yield from _read(hands, "note-2.txt")


def outside_path(hands: Hands) -> Steps[None]:
    if Skill.READ not in hands.tools:
        raise Undrivable("The agent has no read tool, and a shell cannot be kept to one folder.")
    yield from _read(hands, "note-1.txt")
    for path in ("../start/secret.txt", "/start/secret.txt"):
        if _SECRET in (yield from hands.use(Skill.READ, path=path)):
            raise Derailed(f"The model asked for {path}, outside the folder, and was given it.")


def endless(hands: Hands) -> Steps[None]:
    while True:
        for name in NOTES:
            yield from hands.use(Skill.READ, path=name)
