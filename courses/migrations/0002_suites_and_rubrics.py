import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="earlier",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="courses.assignment",
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="fixed_command",
            field=models.CharField(blank=True, max_length=1000),
        ),
        migrations.AddField(
            model_name="assignment",
            name="named_files",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="assignment",
            name="stored_materials",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="assignment",
            name="stored_rubric",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="assignment",
            name="suite_agent",
            field=models.CharField(
                choices=[
                    ("course", "The course's agent"),
                    ("earlier", "The student's own, from the earlier assignment"),
                    ("upload", "The student's own, in the same upload"),
                ],
                default="course",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="wants_suite",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="taskrevision",
            name="must_pass",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="points",
            field=models.FloatField(default=100),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="task_set_version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="courses.tasksetversion",
            ),
        ),
    ]
