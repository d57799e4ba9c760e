import tempfile
import zipfile
from collections.abc import Iterable
from typing import IO


def write_zip(members: Iterable[tuple[str, bytes]]) -> IO[bytes]:
    """Names and contents as a zip in a temporary file, which goes when the response has closed it."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members:
            archive.writestr(name, content)
    file.seek(0)
    return file
