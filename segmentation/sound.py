"""A recording's stored audio, for the jobs and for the recording page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from corpus.models import Recording
from workspace.errors import InputError
from workspace.storage import open_for_seeking

CHUNK_LENGTH = 2**18


@contextmanager
def open_stored_audio(recording: Recording) -> Iterator[IO[bytes]]:
    try:
        file = open_for_seeking(recording.audio.name)
    except FileNotFoundError as error:
        raise InputError(
            f"The audio of {recording.name} is missing from the server. Upload it again."
        ) from error
    with file:
        yield file


def read_chunk(recording: Recording, index: int) -> bytes:
    """The `index`th run of CHUNK_LENGTH samples, at the recording's own rate, as little-endian 16-bit."""
    import soundfile

    with open_stored_audio(recording) as file, soundfile.SoundFile(file) as flac:
        if not 0 <= index * CHUNK_LENGTH < flac.frames:
            return b""
        flac.seek(index * CHUNK_LENGTH)
        return flac.read(CHUNK_LENGTH, "int16").astype("<i2").tobytes()
