"""Responses that carry files. Call them from a view that has checked who is asking."""

import io
import mimetypes
import zlib
from collections.abc import Iterator
from typing import IO

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.middleware.gzip import re_accepts_gzip
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from whitenoise.middleware import WhiteNoiseFileResponse
from whitenoise.responders import SlicedFile, StaticFile

from workspace.storage import open_for_seeking


def download_name(title: str, ending: str) -> str:
    """A file name, safe on any system, from a user's title: `download_name(study.title, "-votes.csv")`."""
    return (slugify(title.replace("/", " "), allow_unicode=True)[:80] or "juncture") + ending


def _describe_download(filename: str) -> dict[str, str | None]:
    return {
        "Content-Type": mimetypes.guess_type(filename)[0] or "application/octet-stream",
        "Content-Disposition": content_disposition_header(True, filename),
    }


def attachment(content: bytes | IO[bytes], filename: str) -> HttpResponseBase:
    """A download, from bytes or from an open file. The name's ending gives its type."""
    if isinstance(content, bytes):
        return HttpResponse(content, headers=_describe_download(filename))
    return FileResponse(content, as_attachment=True, filename=filename)


def streamed_attachment(
    request: HttpRequest, pieces: Iterator[bytes], filename: str
) -> StreamingHttpResponse:
    """A download that is sent while it is written. Once the first byte has left, it is too late to refuse."""
    headers = _describe_download(filename)
    if not filename.endswith(".zip") and re_accepts_gzip.search(request.headers.get("Accept-Encoding", "")):
        pieces = _gzip(pieces)
        headers |= {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return StreamingHttpResponse(pieces, headers=headers)


def _gzip(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """At the quickest level. At the middleware's, compressing takes longer than writing a table."""
    compressor = zlib.compressobj(1, wbits=16 + zlib.MAX_WBITS)
    yield from filter(None, map(compressor.compress, pieces))
    yield compressor.flush()


def stored_audio(request: HttpRequest, name: str, content_type: str = "audio/flac") -> HttpResponseBase:
    """A file from storage, whole or the byte range asked for: Safari plays nothing without ranges."""
    try:
        return _ranged(request, open_for_seeking(name), content_type)
    except FileNotFoundError as error:
        raise Http404("The audio is missing from the server's storage.") from error


def audio_bytes(request: HttpRequest, content: bytes, content_type: str) -> HttpResponseBase:
    """Like `stored_audio`, for sound made on the spot."""
    return _ranged(request, io.BytesIO(content), content_type)


def _ranged(request: HttpRequest, file: IO[bytes], content_type: str) -> HttpResponseBase:
    size = file.seek(0, io.SEEK_END)
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=3600"}
    try:
        start, end = StaticFile.parse_byte_range(request.headers.get("Range", ""))
    except ValueError:
        first, last, status = 0, size - 1, 200
    else:
        first = max(start + size, 0) if start < 0 else start
        last, status = size - 1 if end is None else min(end, size - 1), 206
        if first > last:
            file.close()
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    response = WhiteNoiseFileResponse(
        SlicedFile(file, first, last), status=status, content_type=content_type, headers=headers
    )
    response["Content-Length"] = last - first + 1
    response.block_size = 2**16
    return response
