"""A model as a file: NumPy's .npz format, holding arrays of numbers and nothing that could run."""

import hashlib
import io
import zipfile
from functools import cached_property
from typing import ClassVar

import numpy as np

from segmentation.acoustics.frames import Floats

_MOST_BYTES = 50_000_000


class StoredModel:
    """What every kind of model has: named arrays, which it can write out."""

    arrays: dict[str, Floats]
    kind: ClassVar[str]

    def to_bytes(self) -> bytes:
        """The model's file. The same model always gives the same bytes."""
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, values in sorted(self.arrays.items()):
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                    np.save(member, np.ascontiguousarray(values, "<f4"))
        return file.getvalue()

    @cached_property
    def digest(self) -> str:
        """Identifies the parameters, for the fingerprints of results."""
        content = hashlib.sha256()
        for name, values in sorted(self.arrays.items()):
            content.update(name.encode() + values.astype("<f4").tobytes())
        return content.hexdigest()


def read_arrays(content: bytes) -> dict[str, Floats]:
    """The arrays in a model's file, or none if it is no such file or is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                return {}
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
    except Exception:  # Damage surfaces as a dozen unrelated errors of zipfile, zlib and NumPy.
        return {}
    is_sound = all(values.dtype == np.float32 and np.isfinite(values).all() for values in arrays.values())
    return arrays if is_sound else {}
