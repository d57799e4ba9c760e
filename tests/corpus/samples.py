"""Small files for tests, made on the spot."""

import io
import zipfile

import numpy as np
import soundfile

from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier

WORDS = [(0.1, 0.3, "the"), (0.3, 0.6, "blue"), (0.6, 0.9, "boat")]


def tone(pitch_hz=220, duration_s=1.0, rate_hz=16_000):
    return 0.5 * np.sin(2 * np.pi * pitch_hz * np.arange(round(duration_s * rate_hz)) / rate_hz)


def encode(samples, rate_hz=16_000, container="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, rate_hz, subtype, format=container)
    return file.getvalue()


def wav(pitch_hz=220, duration_s=1.0):
    return encode(tone(pitch_hz, duration_s))


def textgrid(duration_s=1.0, **tiers):
    return write_textgrid([Tier(name, "interval", items) for name, items in tiers.items()], duration_s)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def elan(tiers, slots, media=""):
    times = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}" ' + ("/>" if ms is None else f'TIME_VALUE="{ms}"/>')
        for n, ms in enumerate(slots)
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">{media}'
        f"</HEADER><TIME_ORDER>{times}</TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"
    ).encode()


def aligned(name, first, last, label):
    return (
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}" TIME_SLOT_REF1="t{first}" '
        f'TIME_SLOT_REF2="t{last}"><ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>'
    )


def workbook(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()
