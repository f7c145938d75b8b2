from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="memoryprogress",
            name="forgotten",
            field=models.JSONField(default=dict),
        ),
    ]
