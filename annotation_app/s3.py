"""S3, made to answer as a folder on disk does."""

from datetime import datetime

from botocore.exceptions import ClientError
from storages.backends.s3 import S3Storage


class Storage(S3Storage):
    def exists(self, name: str) -> bool:
        """Also for a folder, which S3 knows only as the start of other names."""
        inside = self.bucket.objects.filter(Prefix=self._normalize_name(name.rstrip("/") + "/"), MaxKeys=1)
        return bool(super().exists(name)) or any(inside.limit(1))

    def get_modified_time(self, name: str) -> datetime:
        try:
            return super().get_modified_time(name)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                raise FileNotFoundError(name) from None
            raise
