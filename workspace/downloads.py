"""Responses that carry files. Call them from a view that has checked who is asking."""

import io
import mimetypes
from collections.abc import Callable
from typing import IO, Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from whitenoise.middleware import WhiteNoiseFileResponse
from whitenoise.responders import SlicedFile, StaticFile


def download_name(title: str, ending: str) -> str:
    """A file name, safe on any system, from a user's title: `download_name(study.title, "-votes.csv")`."""
    return (slugify(title.replace("/", " "), allow_unicode=True)[:80] or "juncture") + ending


def attachment(content: bytes | IO[bytes], filename: str) -> HttpResponseBase:
    """A download, from bytes or from an open file. The name's ending gives its type."""
    content_type = mimetypes.guess_type(filename)[0] or "application/octet-stream"
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    if isinstance(content, bytes):
        return HttpResponse(content, content_type, headers=headers)
    return FileResponse(content, as_attachment=True, filename=filename, content_type=content_type)


def stored_audio(request: HttpRequest, name: str, content_type: str = "audio/flac") -> HttpResponseBase:
    """A file from storage, whole or the byte range asked for: Safari plays nothing without ranges."""
    try:
        size = default_storage.size(name)
    except FileNotFoundError as error:
        raise Http404("The audio is missing from the server's storage.") from error
    return _ranged(request, size, content_type, lambda first, last: _open_range(name, first, last))


def audio_bytes(request: HttpRequest, content: bytes, content_type: str) -> HttpResponseBase:
    """Like `stored_audio`, for sound made on the spot."""
    return _ranged(
        request, len(content), content_type, lambda first, last: io.BytesIO(content[first : last + 1])
    )


def _ranged(
    request: HttpRequest, size: int, content_type: str, open_range: Callable[[int, int], Any]
) -> HttpResponseBase:
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=3600"}
    try:
        start, end = StaticFile.parse_byte_range(request.headers.get("Range", ""))
    except ValueError:
        first, last, status = 0, size - 1, 200
    else:
        first = max(start + size, 0) if start < 0 else start
        last, status = size - 1 if end is None else min(end, size - 1), 206
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    response = WhiteNoiseFileResponse(
        open_range(first, last), status=status, content_type=content_type, headers=headers
    )
    response["Content-Length"] = last - first + 1
    response.block_size = 2**16
    return response


def _open_range(name: str, first: int, last: int) -> Any:
    file = default_storage.open(name)
    if s3_object := getattr(file, "obj", None):  # Reading the file itself would fetch all of it from S3.
        return s3_object.get(Range=f"bytes={first}-{last}")["Body"]
    return SlicedFile(file, first, last)
