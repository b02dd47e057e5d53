from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotation_app.domain.analysis_files import File


def attachment(file: File) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, file.name)}
    return StreamingHttpResponse(file.chunks, file.content_type, headers=headers)
