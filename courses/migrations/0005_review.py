from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0004_due_gradings"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="anonymous_review",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="judge_prompt",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="judge_sample",
            field=models.PositiveSmallIntegerField(default=50),
        ),
        migrations.AddField(
            model_name="assignment",
            name="judge_threshold",
            field=models.FloatField(default=0.7),
        ),
        migrations.AddField(
            model_name="assignment",
            name="review_split",
            field=models.CharField(
                choices=[
                    ("none", "Not at all: each takes the next"),
                    ("even", "Evenly"),
                    ("sections", "By section"),
                ],
                default="none",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="reviewers",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="assignment",
            name="rubric_checks_count",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="takes_appeals",
            field=models.BooleanField(default=True),
        ),
    ]
