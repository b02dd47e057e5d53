from django.db import migrations


class Migration(migrations.Migration):
    """Version 0.1.0 could store a wrong full-panel κ, so every study's results are made stale."""

    dependencies = [("annotation_app", "0001_initial")]
    operations = [migrations.RunSQL("UPDATE queue SET revision = revision + 1", migrations.RunSQL.noop)]
