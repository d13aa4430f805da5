from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0005_review"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="paused",
            field=models.BooleanField(default=False),
        ),
    ]
