from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0003_cohorts"),
    ]

    operations = [
        migrations.AddField(
            model_name="grading",
            name="due_at",
            field=models.DateTimeField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="grading",
            name="due_why",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="grading",
            name="planned",
            field=models.BooleanField(default=True),
        ),
    ]
