from agentcore import archives, trees
from agentcore.kit import AssignmentFile, build_kit, suite_kit
from agentcore.tasks.export import yaml_file
from courses.assignments.models import Assignment
from courses.files import load_tree


def starter_kit(assignment: Assignment) -> bytes:
    settings = AssignmentFile(
        task_set=str(assignment.task_set_version or ""),
        probes=assignment.with_probes,
        limits=assignment.limits,
        environment=assignment.environment,
    )
    kit = suite_kit(settings) if assignment.wants_suite else {}
    if assignment.wants_agent:
        kit |= build_kit(
            [one.load() for one in assignment.public_tasks], assignment.trials, settings
        )
    if provided := assignment.materials.provided:
        kit |= trees.nested(load_tree(provided), "agent")
    if assignment.fixed_command:
        kit["agent/agent.yaml"] = yaml_file({"command": assignment.fixed_command})
    return archives.pack(trees.nested(kit, "starter-kit"))
