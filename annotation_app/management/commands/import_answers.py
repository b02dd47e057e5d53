from annotation_app.management.importing import ImportCommand


class Command(ImportCommand):
    help = "Import answers collected elsewhere: item, annotator and a column for each question."
    what = "answers"
