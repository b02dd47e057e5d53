"""Stored files in S3, against moto's server on loopback."""

import os
from datetime import timedelta

import boto3
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from moto.server import ThreadedMotoServer

from annotation_app.domain.backups.making import back_up
from annotation_app.domain.backups.restoring import restore
from annotation_app.domain.importing import uploads
from annotation_app.storage import every_name
from proxy_tasks.errors import InputError
from tests.app.builders import Person
from tests.app.configured import settings_with


@pytest.fixture
def bucket(settings):
    assert os.environ["AWS_EC2_METADATA_DISABLED"] == "true" and os.environ["AWS_ACCESS_KEY_ID"] == "testing"
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    configured = settings_with(SLUICE_S3_URL="s3://lab/site", SLUICE_S3_ENDPOINT=endpoint)
    settings.S3_URL, settings.STORAGES = configured["S3_URL"], configured["STORAGES"]
    yield boto3.resource("s3", endpoint_url=endpoint, region_name="us-east-1").create_bucket(Bucket="lab")
    server.stop()


def test_images_uploads_and_backups_work_in_a_bucket(files, bucket, tmp_path, monkeypatch):
    bucket.put_object(Key="theirs", Body=b"not Sluice's")
    study = files.study(0, task="possession")
    files.load_with_image(study)
    uploads.receive("items", [ContentFile(b"id,text\n", "items.csv")])
    names = sorted(every_name())
    assert [one.key for one in bucket.objects.all()] == [*(f"site/{name}" for name in names), "theirs"]
    assert back_up(tmp_path / "site.zip").summary()["files"] == 2

    default_storage.delete(names[0])
    default_storage.save("models/later", ContentFile(b"x"))
    restore(tmp_path / "site.zip", overwrite=True)
    person = Person(study)
    person.next()
    assert b"".join(person.get(f"image/{person.offer['lease']}").streaming_content)[8:12] == b"WEBP"
    monkeypatch.setattr(uploads, "ABANDONED_AFTER", timedelta(seconds=-5))
    uploads.discard_abandoned()
    assert [one.key for one in bucket.objects.all()] == [f"site/{names[0]}", "theirs"]

    bucket.objects.delete(), bucket.delete()
    with pytest.raises(InputError, match=r"s3://lab/site cannot be used \(NoSuchBucket"):
        back_up(tmp_path / "site.zip")
