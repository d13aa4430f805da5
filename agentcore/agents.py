"""Turns an upload into an agent: its files, and the command that starts it."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from agentcore import archives, documents, trees
from agentcore.documents import Document, Paths, Text
from agentcore.errors import InputError
from agentcore.limits import UploadLimits
from agentcore.text import some
from agentcore.trees import Entry, Kind, Tree

AGENT_FOLDER = "/agent"
_JAVASCRIPT, _TYPESCRIPT = (".js", ".mjs", ".cjs"), (".ts", ".mts", ".cts")
INTERPRETERS = {
    ".py": ("python",),
    ".sh": ("bash",),
    **dict.fromkeys(_JAVASCRIPT, ("node",)),
    **dict.fromkeys(_TYPESCRIPT, ("node", "--import", "tsx")),
}
# What was chosen on the upload form is kept with the agent, and goes before its agent.yaml.
FORM_FILE = "agent.form.json"
_SETTINGS_FILES = ("agent.yaml", "agent.yml")
_SECRETS = re.compile(r"(.*\.env|\.env\.(?!example$|sample$|template$).*)", re.IGNORECASE)


def _words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


Words = Annotated[tuple[Text, ...], Field(max_length=50), BeforeValidator(_words)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,99}$")]


class AgentFile(Document, frozen=True):
    """The fields of `agent.yaml`."""

    command: Words = ()
    goal: Literal["argument", "stdin"] = "argument"
    exit_line: Text = ""
    env: Annotated[dict[Variable, Text], Field(max_length=50)] = {}
    ignore: Paths = ()
    finish_tools: Words = ()


@dataclass(frozen=True)
class Agent:
    files: Tree
    command: tuple[str, ...]
    settings: AgentFile
    notes: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        return trees.digest(self.files)

    @cached_property
    def needs_node(self) -> bool:
        starts_python = self.command[0].startswith("python")
        return not starts_python and any(p.endswith(_JAVASCRIPT + _TYPESCRIPT) for p in self.files)

    @cached_property
    def mounted_files(self) -> Tree:
        """A lone module has lost the package.json that said it was one, so it is given another."""
        entry = self.files.get(self.command[-1].removeprefix(f"{AGENT_FOLDER}/"), Entry()).data
        looks_old = re.search(rb"\b(require ?[(.]|__dirname|__filename)", entry)
        is_module = b"import.meta" in entry or (
            re.search(rb"(?m)^(import|export)\b", entry) and not looks_old
        )
        if self.needs_node and is_module and "package.json" not in trees.folders(self.files):
            return {"package.json": Entry(b'{"type": "module"}')} | self.files
        return self.files


def read_agent(path: Path, limits: UploadLimits) -> Agent:
    return load_agent(archives.read_path(path, limits))


def is_secret(path: str) -> bool:
    return bool(_SECRETS.fullmatch(posixpath.basename(path)))


def load_agent(upload: Tree, form: Mapping[str, Any] | None = None) -> Agent:
    secrets = set(filter(is_secret, upload))
    files = trees.unwrapped({path: entry for path, entry in upload.items() if path not in secrets})
    for path, entry in files.items():
        if entry.kind is Kind.LINK and trees.leads_outside(files, path):
            raise InputError(f"{path} is a link that leaves the folder. Upload the file itself.")
        if entry.kind is Kind.FILE and (path.endswith(".sh") or entry.data.startswith(b"#!/")):
            files[path] = trees.runnable(entry)

    if form:
        files[FORM_FILE] = Entry(json.dumps(form, sort_keys=True).encode())
    chosen: dict[str, Any] = {}
    for name in [path for path in files if path.lower() in _SETTINGS_FILES] + [FORM_FILE]:
        if name in files:
            given = documents.validate(AgentFile, name, documents.parse(name, files[name].data))
            chosen |= given.model_dump(exclude_unset=True)
    settings = AgentFile(**chosen)
    notes = secret_notes(path for path in upload if path in secrets)
    return Agent(files, _command(files, settings), settings, notes)


def settings_named_in(upload: Tree) -> set[str]:
    """The fields that its agent.yaml sets, wherever in the upload that is."""
    named: set[str] = set()
    for path in [one for one in upload if posixpath.basename(one).lower() in _SETTINGS_FILES][:10]:
        with suppress(InputError):  # Loading the agent says what is wrong.
            fields = documents.parse(path, upload[path].data)
            named |= documents.validate(AgentFile, path, fields).model_fields_set
    return named


def secret_notes(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        f"{path} was left out, since it may hold your own key. Your agent is given a key."
        for path in islice(paths, 10)
    )


def _command(files: Tree, settings: AgentFile) -> tuple[str, ...]:
    if settings.command:
        # The agent starts in the task's folder, so words that name its own files need their place.
        return tuple(
            f"{AGENT_FOLDER}/{path}" if (path := posixpath.normpath(word)) in files else word
            for word in settings.command
        )
    entry = _entry_point(files)
    return *INTERPRETERS[posixpath.splitext(entry)[1].lower()], f"{AGENT_FOLDER}/{entry}"


def _entry_point(files: Tree) -> str:
    sources = [
        path
        for path, entry in files.items()
        if entry.kind is not Kind.FOLDER
        and posixpath.splitext(path)[1].lower() in INTERPRETERS
        and not path.endswith(".d.ts")
        # What the compiler made of a TypeScript file is the same program.
        and not (path.endswith(".js") and f"{path[:-3]}.ts" in files)
    ]
    order = ("agent", "main", "index")
    ranks = {
        path: (
            path.startswith(("dist/", "build/")),
            path.count("/"),
            # Beside a main.py, an agent.py that cannot start itself is only its library.
            _is_library(path, files),
            order.index(stem),
        )
        for path in sources
        if (stem := posixpath.splitext(posixpath.basename(path))[0].lower()) in order
    }
    best = min(ranks.values(), default=None)
    candidates = [path for path, rank in ranks.items() if rank == best] or sources
    if len(candidates) == 1:
        return candidates[0]
    found = (
        f"it could be any of {some(candidates)}"
        if candidates
        else f"no file ends in {', '.join(INTERPRETERS)}"
    )
    names = [*candidates, *(path.removesuffix(".txt") for path in files)]
    endings = (posixpath.splitext(name)[1].lower() for name in names)
    ending = next((one for one in endings if one in INTERPRETERS), ".py")
    stray = " with no .txt after it" * any(path.endswith(f"{ending}.txt") for path in files)
    raise InputError(
        f"There is no clear entry point: {found}. Name the one file that starts your agent "
        f"agent{ending} (or main.*, index.*){stray}, or give a `command` in agent.yaml."
    )


def _is_library(path: str, files: Tree) -> bool:
    folder, name = posixpath.split(path)
    if not name.lower().startswith("agent.") or re.search(
        rb"__main__|require\.main", files[path].data
    ):
        return False
    imports_it = re.compile(rb"""(?:import|from|require\() *["']?(?:\./)?agent\b""")
    starters = (
        posixpath.join(folder, stem + posixpath.splitext(name)[1]) for stem in ("main", "index")
    )
    return any(imports_it.search(files[one].data) for one in starters if one in files)
