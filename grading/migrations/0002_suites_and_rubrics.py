from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def carry_over(apps: Any, _: Any) -> None:
    """Each published assignment gets the one-item rubric that its scores already follow."""
    get = apps.get_model
    for assignment in get("courses", "Assignment").objects.exclude(state="draft"):
        assignment.stored_rubric = [
            {"type": "pass_rate", "id": "rate", "points": assignment.points}
        ]
        assignment.save()
    for score in get("grading", "Score").objects.select_related("grading__team__assignment"):
        score.points = round(score.share * score.grading.team.assignment.points, 2)
        score.lines = {"rate": {"share": score.share}}
        score.save()
    get("grading", "Grading").objects.update(upload_digest=models.F("agent_digest"))
    decided = get("grading", "Attempt").objects.exclude(outcome="infra_error")
    own = decided.filter(run=models.OuterRef("pk")).values("pk")
    get("grading", "Run").objects.update(result=models.Subquery(own))


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0002_suites_and_rubrics"),
        ("grading", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="grading",
            name="baseline",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="followers",
                to="grading.grading",
            ),
        ),
        migrations.AddField(
            model_name="grading",
            name="stored_contents",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="grading",
            name="upload_digest",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="run",
            name="credit",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="fingerprint",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="run",
            name="result",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="grading.attempt",
            ),
        ),
        migrations.AddField(
            model_name="score",
            name="lines",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="score",
            name="points",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="grading",
            name="task_set_version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="courses.tasksetversion",
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("task", "Task"),
                    ("probe", "Probe"),
                    ("tests", "Tests"),
                    ("audit", "Audit"),
                    ("suite", "Suite"),
                    ("flawed", "Flawed"),
                ],
                default="task",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="score",
            name="computed_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.CreateModel(
            name="Abstract",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stored_findings", models.JSONField()),
                (
                    "grading",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="abstract",
                        to="grading.grading",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("passed", models.BooleanField()),
                ("reason", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="grading.attempt",
                    ),
                ),
                (
                    "decider",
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
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("upload_digest", models.CharField(max_length=64)),
                ("item", models.CharField(max_length=40)),
                ("share", models.FloatField()),
                ("comment", models.TextField(blank=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "marker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="marks",
                        to="courses.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveField(
            model_name="score",
            name="share",
        ),
    ]
