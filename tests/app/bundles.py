"""A release's files, as whoever downloads them sees them."""

import io
import json
import zipfile

from annotation_app.domain import releasing


def release(study, watcher=None, **chosen):
    study.refresh_from_db()
    return releasing.release_now(None, study, chosen, watcher)


def content(made, name):
    return b"".join(releasing.download(None, made, name))


def archive(made):
    return zipfile.ZipFile(io.BytesIO(content(made, made.files[0]["name"])))


def unpacked(made, folder):
    archive(made).extractall(folder)
    return folder / made.files[0]["name"].removesuffix(".zip")


def lines(made, table):
    return [json.loads(line) for line in content(made, f"{table}.jsonl").splitlines()]
