from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation_app", "0001_initial")]
    operations = [
        migrations.AddField("answer", "approved", models.BooleanField(null=True)),
        # Version 0.1.0 could store a wrong full-panel κ, so every study is scored again.
        migrations.RunSQL("UPDATE queue SET revision = revision + 1", migrations.RunSQL.noop),
    ]
