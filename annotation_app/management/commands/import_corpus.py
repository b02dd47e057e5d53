from annotation_app.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import a published corpus in its own layout, with its items, answers, gold and splits."
    what = "corpus"
