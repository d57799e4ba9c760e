"""What Praat's "Save as binary file" makes of a TextGrid."""

import io
import struct
import unicodedata
from typing import Any

from corpus.formats.tiers import Annotation, Tier, build_tier, overlap_warnings
from workspace.errors import InputError

BINARY_SIGNATURE = b"ooBinaryFile"


class _Fields(io.BytesIO):
    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f">{layout}", self.read(struct.calcsize(f">{layout}")))

    def class_name(self) -> bytes:
        return self.unpack(f"{self.unpack('B')[0]}s")[0]

    def string(self) -> str:
        (length,) = self.unpack("H")
        if length != 0xFFFF:
            return self.unpack(f"{length}s")[0].decode("latin-1")
        units = b""
        for _ in range(self.unpack("H")[0]):  # The length counts characters, and some take two UTF-16 units.
            (unit,) = self.unpack("2s")
            units += unit + (self.unpack("2s")[0] if 0xD8 <= unit[0] <= 0xDB else b"")
        return unicodedata.normalize("NFC", units.decode("utf-16-be"))


def parse_binary_textgrid(data: bytes, name: str) -> Annotation:
    fields = _Fields(data[len(BINARY_SIGNATURE) :])
    try:
        if fields.class_name() != b"TextGrid":
            raise InputError(
                f"{name} is a Praat file, but no TextGrid. Select the TextGrid and save it alone."
            )
        start_s, end_s, has_tiers = fields.unpack("dd?")
        tiers = [_parse_tier(fields, name) for _ in range(fields.unpack("I")[0] if has_tiers else 0)]
    except (struct.error, UnicodeError) as error:
        raise InputError(
            f"{name} is cut short or damaged. Save it again from Praat, as a text file."
        ) from error
    return Annotation(tiers, overlap_warnings(tiers), (start_s, end_s))


def _parse_tier(fields: _Fields, file_name: str) -> Tier:
    has_intervals, tier_name = fields.class_name() == b"IntervalTier", fields.string()
    _, _, count = fields.unpack("ddI")
    items = [(*fields.unpack("dd" if has_intervals else "d"), fields.string()) for _ in range(count)]
    return build_tier(tier_name, "interval" if has_intervals else "point", items, file_name)
