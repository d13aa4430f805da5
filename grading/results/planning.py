"""Which runs a grading needs, and which of them its team has already."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, When

from agentcore.outcomes import Reason
from agentcore.probes import PROBES
from courses.assignments.models import Counts
from courses.tasksets.models import Listing, TaskRevision
from grading.queue import leases
from grading.queue.models import UNSETTLED, Priority, WorkState
from grading.regrades.models import Regrade, RegradeState
from grading.results.models import LIVE_PURPOSES, Grading, Purpose, Run
from grading.submissions.models import Submission

EVERYTHING = "*"
FLAWED_TRIALS = 2  # A catch must repeat.


class _Wanted(NamedTuple):
    purpose: Purpose
    agent_digest: str
    revision: str  # its digest
    trials: int = 1


def queue_runs(grading: Grading, *, public: bool, probes: bool = False) -> None:
    """A run that the team has had is adopted, so changing one part redraws no other."""
    wanted = [*_of_agent(grading, public, probes), *_of_other_parts(grading, public)]
    revisions = dict(
        TaskRevision.objects.filter(digest__in={one.revision for one in wanted}).values_list(
            "digest", "pk"
        )
    )
    usual, turn = Priority.PUBLIC if public else Priority.HIDDEN, 0
    if grading.team.assignment.counts == Counts.BEST:
        ahead = Run.objects.filter(team=grading.team_id, state__in=UNSETTLED, priority=usual)
        turn = ahead.values("grading").distinct().count()
    usual = Priority.REGRADE if grading.regrade_id else usual

    @cache
    def setting(purpose: Purpose) -> str:
        limits, environment = grading.setting_for(purpose)
        model = [grading.provider_id, grading.model, grading.runtime]
        return json.dumps([*model, dict(limits), environment.model_dump()], sort_keys=True)

    runs = [
        Run(
            grading=grading,
            agent_digest=agent,
            revision_id=revisions[revision],
            purpose=purpose,
            trial=trial,
            public=public,
            team_id=grading.team_id,
            assignment_id=grading.team.assignment_id,
            live=bool(grading.provider_id) and purpose in LIVE_PURPOSES,
            state=WorkState.CANCELLED if grading.cancelled else WorkState.QUEUED,
            last_fault=grading.cancelled,
            priority=usual,
            turn=turn,
            fingerprint=hashlib.sha256(
                f"{purpose} {agent} {revision} {trial} {setting(purpose)}".encode()
            ).hexdigest(),
        )
        for purpose, agent, revision, trials in wanted
        for trial in range(1, trials + 1)
    ]
    known = _adoptable(grading, {one.agent_digest for one in wanted})
    for run in runs:
        if run.fingerprint in known:
            run.state = WorkState.DONE
            run.result_id, run.stored_reason, run.credit = known[run.fingerprint]
    Run.objects.bulk_create(runs)
    if not public and grading.team.submissions.count() > 1 and grading.submissions.exists():
        reorder(grading.runs.all())
    leases.announce()


def reorder(runs: QuerySet[Run]) -> None:
    """An upload that neither counts nor is its team's latest is graded after those that do."""
    own = Submission.objects.filter(grading=OuterRef("grading"))
    later = Submission.objects.filter(team=OuterRef("team"), number__gt=OuterRef("number"))
    is_wanted = Exists(own.in_play()) | Exists(own.exclude(Exists(later)))
    for usual, superseded in (
        (Priority.PUBLIC, Priority.SUPERSEDED_PUBLIC),
        (Priority.HIDDEN, Priority.SUPERSEDED_HIDDEN),
    ):
        waiting = runs.filter(state=WorkState.QUEUED, priority__in=(usual, superseded))
        waiting.update(priority=Case(When(is_wanted, then=usual.value), default=superseded.value))


def _adoptable(grading: Grading, agents: set[str]) -> dict[str, tuple[int, str, float | None]]:
    """From gradings that stand: the one that this replaces first, and then the newest."""
    if EVERYTHING in grading.redrawn:
        return {}
    standing = grading.team.submissions.values("grading")
    decided = Run.objects.filter(grading__in=standing, agent_digest__in=agents).exclude(result=None)
    # Nor what a class's regrade ran again, from a grading that has yet to catch up with it.
    redrawing = Regrade.objects.filter(
        assignment__teams=grading.team_id, state=RegradeState.APPLIED, student=None
    )
    for edition, names in redrawing.values_list("pk", "redrawn") if grading.edition else ():
        which = Q() if EVERYTHING in names else Q(purpose=Purpose.TASK, revision__name__in=names)
        decided = decided.exclude(which, grading__edition__lt=edition)
    rows = decided.exclude(purpose=Purpose.TASK, revision__name__in=grading.redrawn).values_list(
        "fingerprint", "result", "stored_reason", "credit", "grading", "pk"
    )
    ordered = sorted(rows, key=lambda row: (row[4] == grading.replaces_id, row[5]))
    return {row[0]: row[1:4] for row in ordered}


def _of_agent(grading: Grading, public: bool, probes: bool) -> Iterator[_Wanted]:
    if not (grading.agent_digest and grading.task_set_version_id):
        return
    listings = Listing.objects.filter(version=grading.task_set_version_id)
    is_graded = not (public and grading.extra_trials and listings.filter(public=False).exists())
    trials = grading.trials + grading.extra_trials * is_graded
    for digest in (
        listings.filter(public=public)
        .order_by("revision__name")
        .values_list("revision__digest", flat=True)
    ):
        yield _Wanted(Purpose.TASK, grading.agent_digest, digest, trials)
    if probes:
        for scenario in TaskRevision.objects.of([probe.task for probe in PROBES.values()]):
            yield _Wanted(Purpose.PROBE, grading.agent_digest, scenario.digest)


def _of_other_parts(grading: Grading, public: bool) -> Iterator[_Wanted]:
    contents = grading.contents
    if public:
        yield from (_Wanted(Purpose.AUDIT, "", task.digest) for task in contents.suite)
        for task in contents.suite if contents.suite_agent else ():
            yield _Wanted(Purpose.SUITE, contents.suite_agent, task.digest, task.trials)
        return
    for group in contents.test_groups.values() if contents.code else ():
        yield _Wanted(Purpose.TESTS, contents.code, group)
    if contents.flawed_agents:
        agents = dict.fromkeys([contents.working_agent, *contents.flawed_agents.values()])
        sound = grading.runs.filter(purpose=Purpose.AUDIT).exclude(
            stored_reason=Reason.CHECK_FAILED
        )
        for digest in sound.values_list("revision__digest", flat=True):
            yield from (_Wanted(Purpose.FLAWED, agent, digest, FLAWED_TRIALS) for agent in agents)
