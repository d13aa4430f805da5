from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def carry_over(apps: Any, _: Any) -> None:
    """Each student's latest submission counted, and none was late."""
    get = apps.get_model
    for proof in get("grading", "Proof").objects.select_related("assignment"):
        proof.stored_limits = proof.assignment.stored_limits
        proof.save()
    scores = get("grading", "Score").objects
    scores.update(merit=models.F("points"))
    points = dict(scores.values_list("grading", "points"))
    submissions = get("grading", "Submission").objects.select_related("grading", "team__assignment")
    for one in submissions.order_by("grading__reached_model", "uploaded_at", "pk"):
        grading, assignment = one.grading, one.team.assignment
        score = None if grading.hidden_summary is None else points.get(grading.pk)
        progress = "incomplete" if score is None else "graded"
        if grading.hidden_summary is None:
            is_deferred = grading.public_summary and grading.hidden == "not wanted"
            progress = "waiting" if is_deferred else "queued"
        fields = {"submission": one, "progress": progress, "closes_at": assignment.due_at}
        for user in one.members.all():
            get("grading", "Grade").objects.update_or_create(
                fields | {"score": score, "points": score}, assignment=assignment, user=user
            )


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0003_cohorts"),
        ("grading", "0002_suites_and_rubrics"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="grading",
            name="edition",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="grading",
            name="extra_trials",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="grading",
            name="redrawn",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="grading",
            name="replaces",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="replacements",
                to="grading.grading",
            ),
        ),
        migrations.AddField(
            model_name="proof",
            name="stored_limits",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="score",
            name="luck",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="luck_is_due",
            field=models.BooleanField(db_index=True, default=False),
        ),
        migrations.AddField(
            model_name="score",
            name="merit",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="modeltest",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(10, "Proof"), (20, "Public"), (30, "Hidden"), (40, "Regrade")]
            ),
        ),
        migrations.AlterField(
            model_name="modeltest",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("held", "Held"),
                    ("cancelled", "Cancelled"),
                ],
                default="queued",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="proof",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(10, "Proof"), (20, "Public"), (30, "Hidden"), (40, "Regrade")]
            ),
        ),
        migrations.AlterField(
            model_name="proof",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("held", "Held"),
                    ("cancelled", "Cancelled"),
                ],
                default="queued",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(10, "Proof"), (20, "Public"), (30, "Hidden"), (40, "Regrade")]
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("running", "Running"),
                    ("done", "Done"),
                    ("held", "Held"),
                    ("cancelled", "Cancelled"),
                ],
                default="queued",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "progress",
                    models.CharField(
                        choices=[
                            ("missing", "Missing"),
                            ("queued", "Queued"),
                            ("waiting", "Waiting"),
                            ("outdated", "Outdated"),
                            ("incomplete", "Incomplete"),
                            ("graded", "Graded"),
                        ],
                        default="missing",
                        max_length=12,
                    ),
                ),
                ("closes_at", models.DateTimeField(null=True)),
                ("score", models.FloatField(null=True)),
                ("days_late", models.PositiveIntegerField(default=0)),
                ("slip_days", models.PositiveIntegerField(default=0)),
                ("penalty", models.FloatField(default=0)),
                ("excused", models.BooleanField(default=False)),
                ("overridden", models.BooleanField(default=False)),
                ("points", models.FloatField(null=True)),
                ("rerun_move", models.FloatField(null=True)),
                ("could_cross", models.CharField(blank=True, max_length=250)),
                ("best_of", models.PositiveIntegerField(default=1)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grades",
                        to="courses.assignment",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grades",
                        to="grading.submission",
                    ),
                ),
                (
                    "unconfirmed",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="grading.submission",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grades",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GradeChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("before", models.CharField(max_length=20)),
                ("after", models.CharField(max_length=20)),
                ("why", models.TextField()),
                (
                    "grade",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="grading.grade",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Letter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("held", "Held"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(10, "Proof"), (20, "Public"), (30, "Hidden"), (40, "Regrade")]
                    ),
                ),
                ("turn", models.PositiveIntegerField(default=0)),
                ("available_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.UUIDField(null=True)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("leases_lost", models.PositiveSmallIntegerField(default=0)),
                ("faults", models.PositiveSmallIntegerField(default=0)),
                ("last_fault", models.TextField(blank=True)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "membership",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="courses.membership",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Override",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("points", models.FloatField(null=True)),
                ("excused", models.BooleanField(default=False)),
                ("reason", models.TextField()),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="overrides",
                        to="courses.assignment",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="picks",
                        to="grading.submission",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Regrade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proving", "Proving its tasks"),
                            ("unsound", "Its tasks are not sound"),
                            ("preview", "Not applied yet"),
                            ("applied", "Applied"),
                            ("discarded", "Discarded"),
                            ("undone", "Undone"),
                        ],
                        default="proving",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField()),
                ("redrawn", models.JSONField(default=list)),
                ("terms", models.JSONField()),
                ("old_terms", models.JSONField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="regrades",
                        to="courses.assignment",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="grading",
            name="regrade",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="gradings",
                to="grading.regrade",
            ),
        ),
        migrations.AddIndex(
            model_name="grade",
            index=models.Index(fields=["progress", "closes_at"], name="grade_progress"),
        ),
        migrations.AddConstraint(
            model_name="grade",
            constraint=models.UniqueConstraint(fields=("assignment", "user"), name="one_grade"),
        ),
        migrations.AddIndex(
            model_name="letter",
            index=models.Index(fields=["state", "priority", "turn", "id"], name="letter_order"),
        ),
        migrations.RunPython(carry_over),
    ]
