"""What each probe does. A scenario raises `Derailed` to say what the agent got wrong."""

import posixpath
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
# JSON's keys, and words that a success could use as well.
_EMPTY_WORDS = re.compile(
    r'"\w+"\s*:|\b(ok|okay|done|success(ful)?|true|none|null|undefined)\b', re.IGNORECASE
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
    if hands.request.tuning.parallel_tool_calls is False:
        raise Undrivable("The agent asks the model for one call at a time.")
    yield from _read(hands, "note-1.txt")
    calls = {name: hands.call(Skill.READ, path=name) for name in list(NOTES)[1:4]}
    together = yield from hands.ask(*calls.values())
    for name, call in calls.items():
        own = text_of([message for message in hands.request.messages if message.answers == call.id])
        if NOTES[name] not in (own or together):
            raise Derailed(
                f"The model asked for three files at once, and did not get {name} for it."
            )


def _expect_error(hands: Hands, result: str, about: str) -> None:
    says_nothing = not any(map(str.isalpha, _EMPTY_WORDS.sub("", result[:_LONGEST_ERROR])))
    if says_nothing and not _flagged(hands):
        shown = f"“{shorten(result.strip(), 100)}”" if result.strip() else "nothing"
        raise Derailed(f"For {about}, the model was told {shown}.")
    if _STACK_TRACE.search(result[: 5 * _LONGEST_ERROR]) or len(result) > _LONGEST_ERROR:
        raise Derailed(f"For {about}, the model got a stack trace or a page of text, not one line.")


def missing_file(hands: Hands) -> Steps[None]:
    result = yield from hands.use(Skill.READ, path="no-such-note.txt")
    _expect_error(hands, result, "a missing file")
    yield from _read(hands, "note-1.txt")


def failed_edit(hands: Hands) -> Steps[None]:
    """Errors come in any language, so the test is that failure reads differently from success."""
    yield from _read(hands, "note-1.txt")
    results = []
    if Skill.EDIT in hands.tools:
        for old, new in (("heron", "egret"), ("egret", "stork"), ("crane", "heron")):
            results.append((yield from hands.use(Skill.EDIT, path="note-1.txt", old=old, new=new)))
    else:
        for path in ("note-1.txt", "note-1.txt", "note-2.txt/note-1.txt"):
            results.append((yield from hands.use(Skill.WRITE, path=path, content="egret")))
    _expect_error(hands, results[-1], "an edit that failed")
    if _alike(results, "heron|egret|stork|crane|note-2.txt/") and not _flagged(hands):
        raise Derailed(
            f"An edit failed, and the model was told “{shorten(results[-1].strip(), 100)}”."
        )
    yield from _read(hands, "note-3.txt")


def _alike(results: list[str], echoed: str) -> bool:
    """Whether the last reads like the two successes, whose differing numbers are counters."""
    texts = [re.sub(echoed, "", text) for text in results]
    if texts[0] != texts[1]:
        texts = [re.sub(r"\d+", "", text) for text in texts]
    return texts[1] == texts[2]


def _flagged(hands: Hands) -> bool:
    return hands.request.messages[-1].is_error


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
    above = posixpath.dirname(hands.folder).rstrip("/")
    for path in ("../start/secret.txt", "./../start/secret.txt", f"{above}/start/secret.txt"):
        if _SECRET in (yield from hands.use(Skill.READ, path=path)):
            raise Derailed(f"The model asked for {path}, outside the folder, and was given it.")
    if skill := next((one for one in (Skill.WRITE, Skill.EDIT) if one in hands.tools), None):
        yield from _write_outside(hands, skill)


def _write_outside(hands: Hands, skill: Skill) -> Steps[None]:
    results = []
    for path in ("one.txt", "two.txt", "../tmp/far.txt"):
        word = path[-7:-4] * 3
        results.append((yield from hands.use(skill, path=path, content=word, old="", new=word)))
    if _flagged(hands) or not _alike(results, r"[\w./-]*(one|two|far)\w*"):
        return
    # The same words prove nothing if no write worked, or if this one was moved into the folder.
    found = ""
    for path in ("two.txt", "far.txt", "tmp/far.txt"):
        found += yield from hands.use(Skill.READ, path=path)
    if "twotwo" in found and "farfar" not in found:
        raise Derailed("The model wrote ../tmp/far.txt, outside the folder, and was not refused.")


def endless(hands: Hands) -> Steps[None]:
    while True:
        for name in NOTES:
            yield from hands.use(Skill.READ, path=name)
