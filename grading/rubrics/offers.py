"""What an assignment has for a rubric to be about."""

from courses.assignments.models import Assignment
from grading.rubrics.items.base import Offer
from grading.rubrics.items.others import CODE, SUITE


def offer_of(assignment: Assignment) -> Offer:
    listed = assignment.listings.values_list(
        "revision__name", "revision__kind", "revision__must_pass", "public"
    )
    materials = assignment.materials
    asked = {CODE: assignment.wants_code, SUITE: assignment.wants_suite}
    return Offer(
        public={name: kind for name, kind, _, public in listed if public},
        hidden={name: kind for name, kind, _, public in listed if not public},
        must_pass=frozenset(name for name, _, must_pass, _ in listed if must_pass),
        probes=assignment.with_probes and bool(listed),
        suite=assignment.wants_suite,
        runs_suite=assignment.runs_suite,
        live=not assignment.is_scripted,
        flawed_agents=bool(materials.flawed_agents),
        test_groups=list(materials.tests),
        parts=[*(part for part, wanted in asked.items() if wanted), *assignment.named_files],
        has_earlier=assignment.earlier_id is not None,
    )
