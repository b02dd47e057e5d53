"""The files that both pages and the API hand out, each with its name and type."""

from annotation_app.domain import batch_files, exporting, ledger
from annotation_app.domain.analysis_files import File
from annotation_app.domain.learning import predicting
from annotation_app.models import Study, User
from proxy_tasks.corpora.writing import FORMATS, encode_table
from proxy_tasks.errors import InputError

SECONDS_FOR_WORKER = 10
"""How long a request waits for a worker to refresh results, before it does that itself."""


def export(by: User, study: Study, what: str, extension: str, *, with_surplus: bool = False) -> File:
    suffix = f".{extension}"
    exported = exporting.export_file(
        by, study, what, suffix, with_surplus=with_surplus, wait_for_worker=SECONDS_FOR_WORKER
    )
    return File(f"{study.slug}-{what}{suffix}", exporting.formats(study, what)[suffix], exported.content)


def ledger_table(by: User, study: Study, extension: str) -> File:
    if (suffix := f".{extension}") not in FORMATS:
        raise InputError(f"The file's name should end in {', '.join(FORMATS)}.")
    content = encode_table(suffix, *ledger.export(by, study))
    return File(f"{study.slug}-ledger{suffix}", FORMATS[suffix], content)


def predictions(by: User, study: Study, extension: str, *, with_certainty: bool = False) -> File:
    suffix = f".{extension}"
    content = predicting.export_file(by, study, suffix, with_certainty=with_certainty)
    return File(f"{study.slug}-model-labelled{suffix}", FORMATS[suffix], content)


def batch_template(by: User, study: Study, *, only_open: bool) -> File:
    files = batch_files.batch_files(study, batch_files.items_of(study, only_open=only_open), by)
    return File(f"{study.slug}-batch.zip", "application/zip", batch_files.zipped(files))
