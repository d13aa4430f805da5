from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0003_cohorts"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="taskset",
            name="is_drawn",
        ),
        migrations.AddField(
            model_name="assignment",
            name="first_released_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="taskset",
            name="drawn",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="user",
            name="joined_by_code",
            field=models.BooleanField(default=False),
        ),
    ]
