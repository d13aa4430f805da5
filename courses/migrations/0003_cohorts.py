from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import courses.codes
import courses.rosters.models


def give_each_team_its_own_code(apps: Any, _: Any) -> None:
    for team in apps.get_model("courses", "Team").objects.all():
        team.code = courses.codes.new_code()
        team.save()


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0002_suites_and_rubrics"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="counts",
            field=models.CharField(
                choices=[
                    ("latest", "The latest"),
                    ("pick", "The student's pick"),
                    ("best", "The best"),
                ],
                default="latest",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="cutoff_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="daily_limit",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="edition",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="extra_trials",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="late_penalty",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="assignment",
            name="opens_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="revealed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="takes_slip_days",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="team_size",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="assignment",
            name="total_limit",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="course",
            name="grade_lines",
            field=models.JSONField(default=courses.rosters.models.usual_grade_lines),
        ),
        migrations.AddField(
            model_name="course",
            name="join_code",
            field=models.CharField(max_length=10, null=True, unique=True),
        ),
        migrations.AddField(
            model_name="course",
            name="slip_days",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="membership",
            name="email_fault",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="membership",
            name="emailed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="membership",
            name="login",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="membership",
            name="name",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="membership",
            name="sections",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="membership",
            name="student_id",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="taskset",
            name="is_drawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="tasksetversion",
            name="sharing",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="team",
            name="code",
            field=models.CharField(default=courses.codes.new_code, max_length=10),
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField()),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="extensions",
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
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "user"), name="one_extension")
                ],
            },
        ),
        migrations.RunPython(give_each_team_its_own_code),
    ]
