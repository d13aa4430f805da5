"""Splits an upload into the parts that its assignment asks for, and stores each.

A part that is missing or broken costs only its own rubric items. An upload is refused only when no
part of it can be used, or when it is past a limit.
"""

import posixpath
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from django.conf import settings

from agentcore import agents, examples, trees
from agentcore.errors import InputError
from agentcore.trees import Entry, Kind, Tree
from courses.assignments.models import Assignment, SuiteAgent
from courses.files import load_tree, store_tree
from grading.results.contents import Contents
from grading.results.models import Grading
from grading.submissions.code import agent_folder, has_files, places_wanted, rooted, without_papers
from grading.submissions.suites import Suite, read_suite, store_suite


@dataclass(frozen=True)
class HandedIn:
    digest: str
    agent_digest: str
    contents: Contents
    baseline: Grading | None
    notes: tuple[str, ...]


def take_in(
    assignment: Assignment, upload: Tree, chosen: dict[str, Any], baseline: Grading | None
) -> HandedIn:
    materials = assignment.materials
    provided = load_tree(materials.provided) if materials.provided else {}
    tests = [load_tree(digest) for digest in list(materials.tests.values())[:1]]
    for_agent = places_wanted(provided, laid_over=True)
    for_tests = for_agent.union(*map(places_wanted, tests))
    upload = trees.unwrapped(upload, keep={place.partition("/")[0] for place in for_tests})
    suite = Suite()
    if assignment.wants_suite:
        public = [one.load() for one in assignment.public_tasks]
        suite = read_suite(upload, public, settings.UPLOAD_LIMITS)
    rest = {
        path: entry for path, entry in upload.items() if not trees.lies_in_any(path, suite.paths)
    }
    secrets = dict.fromkeys(filter(agents.is_secret, rest))
    files = _named_files(assignment.named_files, rest)
    problems = [*suite.problems]
    problems += [f"There is no {name}." for name in assignment.named_files if name not in files]

    code = agent = None
    if assignment.wants_code:
        own = {path: entry for path, entry in rest.items() if path not in secrets}
        is_all = assignment.wants_only_agent and not provided
        own = own if is_all else without_papers(own, set(files.values()))
        of_agent = own if is_all else rooted(own, for_agent) or trees.unwrapped(agent_folder(own))
        try:
            if not has_files(own):
                raise InputError("There is no code in this upload.")
            if materials.tests:
                code = trees.without_implied_folders(
                    (rooted(own, for_tests) or of_agent) | provided
                )
            if assignment.wants_agent:
                laid_over = trees.without_implied_folders(of_agent | provided)
                agent = _agent(laid_over, chosen, assignment.fixed_command)
        except InputError as error:
            problems += error.problems
    if not (agent or code or suite.task_set.tasks or files):
        raise InputError(*problems, *(one for some in suite.unreadable.values() for one in some))

    kept = {path: entry for path, entry in upload.items() if path not in secrets}
    if agent and assignment.wants_only_agent and not provided:
        kept = agent.files  # With what was chosen on the form, so that it runs the same at home.
    agent_digest = store_tree(agent.files) if agent else ""
    contents = Contents(
        problems=problems,
        files=files,
        code=store_tree(code) if code else "",
        test_groups=materials.tests,
        **store_suite(suite),
    )
    if contents.suite:
        contents = _with_agents(contents, assignment, agent_digest, baseline)
    digest = agent_digest if agent and kept is agent.files else store_tree(kept)
    return HandedIn(digest, agent_digest, contents, baseline, agents.secret_notes(secrets))


def _named_files(names: list[str], upload: Tree) -> dict[str, str]:
    paths = sorted(
        (path for path, entry in upload.items() if entry.kind is Kind.FILE and entry.data.strip()),
        key=lambda path: (path.count("/"), path),
    )
    return {
        name: found
        for name in names
        if (found := next((path for path in paths if _is_named(path, name)), None))
    }


def _is_named(path: str, name: str) -> bool:
    # A browser or a desktop numbers a second copy.
    own = posixpath.basename(path).lower()
    return any(fnmatchcase(one, name.lower()) for one in (own, re.sub(r" ?\(\d+\)", "", own)))


def _agent(code: Tree, chosen: dict[str, Any], fixed_command: str) -> agents.Agent:
    if fixed_command:
        chosen = chosen | {"command": fixed_command}
        # With a file at the top, the folders that the command names are not taken for wrapping.
        code = code | {agents.FORM_FILE: Entry(b"{}")}
    return agents.load_agent(code, chosen)


def _with_agents(
    contents: Contents, assignment: Assignment, own: str, baseline: Grading | None
) -> Contents:
    materials = assignment.materials
    found: dict[str, Any] = {}
    if materials.flawed_agents:
        found = {"flawed_agents": materials.flawed_agents, "working_agent": _reference_agent()}
    if not assignment.runs_suite:
        return contents.model_copy(update=found)
    if assignment.suite_agent == SuiteAgent.COURSE:
        agent = materials.course_agent or _reference_agent()
        found["private_agent"] = bool(materials.course_agent)
    elif assignment.suite_agent == SuiteAgent.UPLOAD:
        agent = own
    else:
        agent, found["borrows_agent"] = baseline.agent_digest if baseline else "", True
        if not agent:
            missing = f"You have no agent in {assignment.earlier}, so the suite is not run."
            found["problems"] = [*contents.problems, missing]
    return contents.model_copy(update=found | {"suite_agent": agent})


def _reference_agent() -> str:
    return store_tree({"agent.py": Entry(examples.REFERENCE_AGENT.read_bytes())})
