from agentcore import archives, trees
from agentcore.kit import AssignmentFile, build_kit
from courses.assignments.models import Assignment


def starter_kit(assignment: Assignment) -> bytes:
    version = assignment.task_set_version
    public = version.listings.filter(public=True).select_related("revision")
    settings = AssignmentFile(
        task_set=str(version),
        probes=assignment.with_probes,
        limits=assignment.limits if assignment.is_published else assignment.planned_limits(),
        environment=assignment.environment,
    )
    kit = build_kit([listing.revision.load() for listing in public], assignment.trials, settings)
    return archives.pack(trees.nested(kit, "starter-kit"))
