from collections.abc import Sequence

from django.db import models
from django.utils import timezone

from agentcore.errors import InfraError
from agentcore.tasks import Plan, Task
from courses.files import load_tree
from courses.history import AppendOnly


class TaskSet(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="task_sets")
    name = models.CharField(max_length=200)
    drawn = models.JSONField(default=list)  # digests of hidden tasks from the starter's templates

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_set_a_name")]


class RevisionManager(models.Manager["TaskRevision"]):
    def of(self, tasks: Sequence[Task]) -> list["TaskRevision"]:
        """Their revisions, in order, made where they are new."""
        rows = (
            TaskRevision(
                digest=task.digest,
                name=task.id,
                kind=task.facts.kind,
                goal=task.facts.goal,
                must_pass=task.facts.must_pass,
            )
            for task in tasks
        )
        self.bulk_create(rows, ignore_conflicts=True)
        found = self.in_bulk([task.digest for task in tasks], field_name="digest")
        return [found[task.digest] for task in tasks]


class TaskRevision(AppendOnly):
    """A task, named by its content. The other fields repeat what lists need from its files."""

    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100)  # the task's id
    kind = models.CharField(max_length=100)
    goal = models.TextField()
    must_pass = models.BooleanField(default=False)

    objects = RevisionManager()

    def load(self) -> Task:
        return Task.from_tree(load_tree(self.digest))


class TaskSetVersion(AppendOnly):
    task_set = models.ForeignKey(TaskSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    stored_plan = models.JSONField()
    sharing = models.JSONField(default=dict)  # tasks, by a check that they were uploaded sharing
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task_set", "number"], name="one_version_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.task_set.name}, version {self.number}"

    @property
    def plan(self) -> Plan:
        return Plan.model_validate(self.stored_plan)


class Listing(AppendOnly):
    version = models.ForeignKey(TaskSetVersion, models.PROTECT, related_name="listings")
    revision = models.ForeignKey(TaskRevision, models.PROTECT, related_name="+")
    public = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "revision"], name="listed_once")]


def require_same_storage() -> None:
    """A machine with files of its own would take uploads that no other could grade."""
    try:
        if latest := TaskRevision.objects.filter(pk__in=Listing.objects.values("revision")).last():
            latest.load()
    except Exception as error:  # Each storage raises its own.
        raise InfraError(
            f"The site's files cannot be read from here ({error}). Give every machine the same "
            "STORAGE_URL."
        ) from None
