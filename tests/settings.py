"""Django's settings for the suite, cut off from any real data folder, database or account."""

import atexit
import os
import shutil
import tempfile

for name in (
    "DATABASE_URL",
    "REDIS_URL",
    "SLUICE_URL",
    "SLUICE_SECRET_KEY",
    "SLUICE_S3_URL",
    "SLUICE_PROXIES",
):
    os.environ.pop(name, None)
os.environ |= {
    "SLUICE_HOME": tempfile.mkdtemp(prefix="sluice-test-"),
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_EC2_METADATA_DISABLED": "true",
    # Playwright keeps an event loop running in the tests' thread, which Django takes for asynchronous code.
    "DJANGO_ALLOW_ASYNC_UNSAFE": "true",
}
atexit.register(shutil.rmtree, os.environ["SLUICE_HOME"], ignore_errors=True)

from annotation_app.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Durability is tested through real servers, which use the product's own settings.
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405
