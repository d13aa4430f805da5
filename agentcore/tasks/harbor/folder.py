"""Makes a task of a Harbor folder."""

import posixpath
import re

from agentcore import documents, roots, trees
from agentcore.errors import InputError
from agentcore.limits import MB, UploadLimits
from agentcore.tasks.formats import Labels
from agentcore.tasks.harbor.config import Config, Environment, read_config
from agentcore.tasks.harbor.dockerfile import Image, Refused, place
from agentcore.tasks.task import NEGATIVE, Facts, Harbor, Task, kind_named
from agentcore.tasks.upload import LABELS_FILE, Source, Upload
from agentcore.text import printable
from agentcore.trees import Kind, Tree

_TEST = f"{roots.TESTS}/test.sh"
_LONGEST_GOAL = 30_000  # characters that always fit in one argument of a command
_CANARY = re.compile(r"(?i)(?=.*canary)(<!--.*-->|#.*)")
_STOCK_IMAGE = re.compile(r"(ubuntu|debian|python|node)(:[\w.-]+)?")
# Whatever else lies beside them, such as results, is no part of the revision.
_PARTS = ("instruction.md", "README.md", "environment", roots.TESTS, roots.SOLUTION)
_ARTIFACTS = "logs/artifacts"
_ALWAYS_THERE = dict.fromkeys(("tmp", "logs/agent", _ARTIFACTS, roots.REWARDS), trees.FOLDER)


def read_harbor_task(
    upload: Upload, source: Source, ignore: tuple[str, ...], limits: UploadLimits
) -> tuple[Task, Labels]:
    folder = _Folder(upload, source, limits)
    config = read_config(source.where, folder.text(posixpath.basename(source.where)))
    labels = folder.labels()
    agents = folder.image("environment", config.environment)
    start = trees.without_implied_folders(_ALWAYS_THERE | agents.files)
    check_files, verifier_workdir = _verifier(folder, config, agents)
    upload.bytes_taken += sum(
        len(one.data) + 1024 for one in (*start.values(), *check_files.values())
    )
    kind = kind_named(labels.kind)
    facts = Facts(
        id=labels.id or posixpath.basename(source.folder)[:100],
        kind=kind,
        goal=folder.goal(),
        check=_TEST,
        allowed_changes=("tmp", "logs") if kind == NEGATIVE else ("**",),
        ignore=ignore,
        must_pass=labels.must_pass,
        trials=labels.trials,
        harbor=Harbor(
            workdir=agents.workdir,
            verifier_workdir=verifier_workdir,
            artifacts=_artifacts(source, config) if config.verifier.separate else None,
            agent_seconds=config.agent.timeout_sec,
            verifier_seconds=config.verifier.timeout_sec,
            verifier_env=config.verifier.env,
            solution_env=config.solution.env,
        ),
    )
    return Task(facts, start, check_files, {}, folder.files), labels


class _Folder:
    def __init__(self, upload: Upload, source: Source, limits: UploadLimits) -> None:
        self.source = source
        self._upload = upload
        self._limits = limits
        self._labels = upload.find(source.folder, LABELS_FILE)
        self.files = {
            path: entry
            for path, entry in upload.take(source, source.folder).items()
            if path.partition("/")[0] in (*_PARTS, posixpath.basename(source.where))
        }
        for path in self.files:
            if path.endswith("/.harborignore") and not path.startswith("environment/"):
                raise self.wrong(path, "is not followed here. Remove it, and the files it names")

    def wrong(self, path: str, what: object) -> InputError:
        return InputError(printable(f"{self.source.folder}/{path} {what}."))

    def text(self, path: str) -> str:
        entry = self.files.get(path)
        if not entry or entry.kind is not Kind.FILE:
            raise self.wrong(path, "is missing. A Harbor task needs it, by exactly that name")
        if len(entry.data) > MB:
            raise self.wrong(path, "is past the limit of 1 MB. Shorten it")
        try:
            return re.sub(r"\r\n?", "\n", entry.data.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise self.wrong(path, "cannot be read as text. Save it as UTF-8") from None

    def part(self, name: str) -> Tree:
        """No link leads out of it, so the environment can hold nothing of the tests."""
        path = f"{self.source.folder}/{name}"
        return self._upload.take(
            self.source, path if self._upload.find(path, ".") == path else None
        )

    def labels(self) -> Labels:
        path = self._labels
        return documents.validate(Labels, path, self._upload.parse(path)) if path else Labels()

    def goal(self) -> str:
        lines = self.text("instruction.md").split("\n")
        # Harbor keeps these marks against training on a task from the agent too.
        first = next(
            (at for at, one in enumerate(lines) if not _CANARY.fullmatch(one.strip())), None
        )
        goal = printable("\n".join(lines[first:])).strip() if first is not None else ""
        if not 0 < len(goal) <= _LONGEST_GOAL:
            raise self.wrong("instruction.md", f"must hold from 1 to {_LONGEST_GOAL:,} characters")
        return goal

    def image(self, name: str, settings: Environment) -> Image:
        context = self.part(name)
        if compose := next((path for path in context if path.startswith("docker-compose.y")), None):
            raise self.wrong(f"{name}/{compose}", "needs containers. Run this task with Harbor")
        asking = f"{name}/.dockerignore"
        try:
            image = Image(context, self._limits, for_tests=name == roots.TESTS)
            prebuilt = settings.docker_image and "Dockerfile" not in context
            if not prebuilt:
                path = f"{name}/Dockerfile"
                image.build(f"{self.source.folder}/{path}", self.text(path))
            asking = "task.toml: `workdir`"
            image.enter(settings.workdir or ".")
            asking = "task.toml: `docker_image`"
            if prebuilt and not _STOCK_IMAGE.fullmatch(settings.docker_image):
                raise Refused(f"needs a container. Put its files and a Dockerfile in {name}/")
            if prebuilt:
                image.copy(". .")
        except Refused as why:
            raise self.wrong(asking, why) from None
        return image


def _verifier(folder: _Folder, config: Config, agents: Image) -> tuple[Tree, str]:
    """Its files from `/`, and its working folder."""
    folder.text(_TEST)
    folder.part(roots.SOLUTION)
    tests = trees.nested(folder.part(roots.TESTS), roots.TESTS)
    if not config.verifier.separate:
        return tests, agents.workdir
    own = config.verifier.environment
    if own and own.docker_image:
        raise folder.wrong(
            "task.toml: the verifier's `docker_image`", "needs a container. Remove it"
        )
    if "tests/Dockerfile" not in tests:
        image = folder.image("environment", own or config.environment)
        return trees.without_implied_folders(image.files | tests), image.workdir
    image = folder.image(roots.TESTS, own or config.environment)
    if image.files.get(_TEST, trees.FOLDER).kind is not Kind.FILE:
        raise folder.wrong("tests/Dockerfile", f"leaves no /{_TEST}. Add `COPY . /tests/`")
    return trees.without_implied_folders(image.files), image.workdir


def _artifacts(source: Source, config: Config) -> tuple[str, ...]:
    try:
        paths = [place(one.source, "/") for one in config.artifacts]
        if any(one.exclude for one in config.artifacts):
            raise Refused("has an `exclude`, which is not followed here. List the paths themselves")
        if not all(
            one.source.startswith("/") and one.source.strip("/") for one in config.artifacts
        ):
            raise Refused("must name whole paths, such as /app/answer.txt")
    except Refused as why:
        raise InputError(printable(f"{source.where}: `artifacts` {why}.")) from None
    return (_ARTIFACTS, *paths)
