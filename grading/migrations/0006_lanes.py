from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def fill_lanes(apps: Any, _: Any) -> None:
    runs = apps.get_model("grading", "Run").objects
    own = apps.get_model("grading", "Grading").objects.filter(pk=models.OuterRef("grading"))
    runs.update(team=own.values("team"), assignment=own.values("team__assignment"))
    runs.filter(grading__provider__isnull=False, purpose__in=("task", "suite")).update(live=True)


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0006_lanes"),
        ("grading", "0005_review"),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("seen_at", models.DateTimeField()),
                ("cores", models.PositiveSmallIntegerField()),
                ("slots", models.PositiveSmallIntegerField()),
                ("running", models.PositiveSmallIntegerField()),
                ("free_mb", models.PositiveIntegerField()),
                ("starts_cold", models.BooleanField()),
            ],
        ),
        migrations.AddField(
            model_name="grading", name="cancelled", field=models.TextField(blank=True)
        ),
        migrations.RemoveIndex(
            model_name="run",
            name="run_order",
        ),
        migrations.AddField(
            model_name="run",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="courses.assignment",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="live",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="team",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="courses.team",
            ),
        ),
        migrations.AlterField(
            model_name="judgement",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (10, "Proof"),
                    (20, "Public"),
                    (25, "Superseded Public"),
                    (30, "Hidden"),
                    (35, "Superseded Hidden"),
                    (40, "Regrade"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="letter",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (10, "Proof"),
                    (20, "Public"),
                    (25, "Superseded Public"),
                    (30, "Hidden"),
                    (35, "Superseded Hidden"),
                    (40, "Regrade"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="modeltest",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (10, "Proof"),
                    (20, "Public"),
                    (25, "Superseded Public"),
                    (30, "Hidden"),
                    (35, "Superseded Hidden"),
                    (40, "Regrade"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="proof",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (10, "Proof"),
                    (20, "Public"),
                    (25, "Superseded Public"),
                    (30, "Hidden"),
                    (35, "Superseded Hidden"),
                    (40, "Regrade"),
                ]
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (10, "Proof"),
                    (20, "Public"),
                    (25, "Superseded Public"),
                    (30, "Hidden"),
                    (35, "Superseded Hidden"),
                    (40, "Regrade"),
                ]
            ),
        ),
        migrations.RunPython(fill_lanes, migrations.RunPython.noop),
        migrations.AlterField(
            model_name="run",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="courses.assignment",
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="team",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="courses.team",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                fields=["state", "assignment", "live", "priority", "turn", "id"], name="run_lanes"
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["team", "state", "public"], name="run_of_team"),
        ),
    ]
