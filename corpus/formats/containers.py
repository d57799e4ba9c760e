"""What audio containers say about themselves, where the decoder does not tell."""

import re
import struct
from dataclasses import dataclass
from typing import IO

# FFmpeg's names. Playlists and scripts, which can name other files or URLs, are not among them.
ALLOWED_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,matroska,aiff,nistsphere,caf,aac,amr,au,asf"
AUDIO_ENDINGS = (  # Lossless first: of two files with one name, the first here is taken.
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".aiff", ".aif", ".aifc", ".sph", ".nist", ".wv1"),
    *(".caf", ".au", ".m4a", ".aac", ".opus", ".ogg", ".oga", ".webm", ".weba", ".mp3", ".wma", ".amr"),
    *(".3gp", ".mp4", ".mov", ".mkv", ".mka"),
)
_SIGNATURE = re.compile(
    rb"(RIFF|RIFX|RF64|BW64)....WAVE|riff\x2e\x91|fLaC|OggS|ID3[\x02-\x04]|FORM....AIF[FC]|NIST_1A|caff\0|\.snd\0"
    rb"|#!AMR|\x1a\x45\xdf\xa3|....ftyp(?!hei|avif|mif)|\x30\x26\xb2\x75|\xff[\xe2\xe3\xf0-\xf3\xf8-\xfb]",
    re.DOTALL,
)
_UNKNOWN_SIZES = (0, 0x7FFFFFFF, 0xFFFFFFFF)


def has_audio_signature(head: bytes) -> bool:
    return bool(_SIGNATURE.match(head))


@dataclass(frozen=True)
class Promise:
    """What a header says of the length.

    `duration_s` is a WAV file's stated length. `read_to_end` means that sound goes on past it, as when a
    recorder died before updating the header. `is_stated` is false where the decoder only guesses the length.
    """

    duration_s: float | None = None
    read_to_end: bool = False
    is_stated: bool = True
    is_unfinished: bool = False


def read_promise(file: IO[bytes]) -> Promise:
    size = file.seek(0, 2)
    file.seek(0)
    head = file.read(12)
    if head[:4] == b"RIFF" and head[8:] == b"WAVE":
        return _wav_promise(file, size)
    if head[:4] == b"riff":  # Wave64 states the length of the whole file.
        return Promise(is_unfinished=size < int.from_bytes(file.read(12)[4:], "little") < 2**62)
    if head[:4] == b"OggS":
        file.seek(max(0, size - 66_000))
        pages = file.read().rsplit(b"OggS\0", 1)
        page = pages[-1].ljust(22, b"\0")
        is_whole = len(page) >= 22 + page[21] + sum(page[22 : 22 + page[21]])
        return Promise(is_unfinished=not (page[0] & 4 and is_whole))  # 4 marks a stream's last page.
    if head[:3] == b"ID3" or head[:1] == b"\xff":
        tag_size = 10 + sum(byte << 7 * k for k, byte in enumerate(head[9:5:-1])) if head[:1] == b"I" else 0
        file.seek(tag_size)
        return Promise(is_stated=bool(re.search(rb"Xing|Info|VBRI|^fLaC", file.read(200))))
    return Promise()


def _wav_promise(file: IO[bytes], size: int) -> Promise:
    bytes_per_s = 0
    while len(chunk := file.read(8)) == 8:
        kind, length = struct.unpack("<4sI", chunk)
        start = file.tell()
        if kind == b"fmt " and len(layout := file.read(12)) == 12:
            bytes_per_s = struct.unpack("<8xI", layout)[0]
        if kind == b"data":
            # Programs that write to a pipe put a number just under 2 or 4 GB here.
            if any(0 <= unknown - length < 0x11000 for unknown in _UNKNOWN_SIZES) or not bytes_per_s:
                return Promise(is_stated=False)
            has_more = size - start - length > max(bytes_per_s / 10, 512) and _is_sound(file, start + length)
            return Promise(length / bytes_per_s, read_to_end=has_more)
        file.seek(start + length + length % 2)
    return Promise(is_stated=False)


def _is_sound(file: IO[bytes], position: int) -> bool:
    """Whether what follows the stated end is more samples, and not a tag or padding."""
    file.seek(position)
    first = file.read(512)
    file.seek(-512, 2)
    is_tag = re.match(rb"\0?((?!RIFF)[A-Za-z_][\w ]{3}...\0|ID3|TAG)", first, re.DOTALL)
    return not is_tag and any(first + file.read())
