"""Any recording as one channel, centred on zero and within full scale."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from corpus.formats.decoding import Decoding
from workspace.errors import InputError

MAX_STORED_RATE_HZ = 48_000
_KEPT_IN_MEMORY_SAMPLES = 1 << 24  # Longer files are decoded twice instead.
_STEP = 2.0**-15
_EMPTY_CHANNEL_POWER = 1e-3  # 30 dB below the loudest channel.
_INVERTED_CORRELATION = -0.3


@dataclass(frozen=True)
class Audio:
    """`samples` is float32 of shape (n,), within -1 to 1."""

    samples: np.ndarray
    rate_hz: int
    warnings: list[str]

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz


class AudioStream:
    """A file that was decoded once to measure it, and can now be read block by block in little memory.

    `rate_hz`, `channels` and `duration_s` describe the file as it came.
    """

    def __init__(self, file: IO[bytes], name: str, on_block: Callable[[], None] = lambda: None) -> None:
        self._file, self._name, self._on_block = file, name, on_block
        self._kept: list[np.ndarray] | None = []
        decoding = Decoding(file, name)
        sums, products, lowest, highest = np.zeros(1), np.zeros(1), np.full(1, np.inf), np.full(1, -np.inf)
        has_invalid = False
        for block in decoding:
            has_invalid |= _mend(block)
            wide = block.astype(np.float64)
            sums, products = sums + wide.sum(axis=1), products + wide @ wide.T
            lowest, highest = np.minimum(lowest, block.min(axis=1)), np.maximum(highest, block.max(axis=1))
            if self._kept is not None:
                self._kept.append(block)
                if decoding.sample_count * decoding.channels > _KEPT_IN_MEMORY_SAMPLES:
                    self._kept = None
            on_block()
        self.rate_hz, self.channels, self.is_deep = decoding.rate_hz, decoding.channels, decoding.is_deep
        self.sample_count, self.warnings = decoding.sample_count, decoding.warnings
        self.duration_s = self.sample_count / self.rate_hz
        if has_invalid:
            self.warnings.append("Some samples were not numbers, and were set to zero.")
        means = sums / self.sample_count
        weights = self._channel_weights(products / self.sample_count - np.outer(means, means))
        # In whole 16-bit steps, so that storing a 16-bit file rounds nothing.
        offset = round(float(weights @ means) / _STEP) * _STEP
        extremes = np.array([weights * lowest, weights * highest])
        peak = max(extremes.max(axis=0).sum() - offset, offset - extremes.min(axis=0).sum())
        if np.all(highest <= lowest + 2 * _STEP):
            self.warnings.append("The recording is silent.")
        gain = 0.99 / peak if peak > 1 else 1.0
        self._weights, self._offset = (weights * gain).astype(np.float32), np.float32(offset * gain)

    def _channel_weights(self, covariance: np.ndarray) -> np.ndarray:
        """Averages the channels that hold sound, after turning over any that would cancel the loudest."""
        powers = np.maximum(np.diag(covariance), 1e-20)
        loudest = int(powers.argmax())
        used = powers >= _EMPTY_CHANNEL_POWER * powers[loudest]
        inverted = used & (covariance[loudest] < _INVERTED_CORRELATION * np.sqrt(powers * powers[loudest]))
        if inverted.any():
            self.warnings.append(
                "The channels are in anti-phase. One was inverted, so that they do not cancel."
            )
        return np.where(inverted, -1.0, 1.0) * used / used.sum()

    def blocks(self, rate_hz: int | None = None) -> Iterator[np.ndarray]:
        """Successive float32 blocks of shape (n,), at `rate_hz` or else at the file's own rate."""
        resampler = None
        if rate_hz not in (None, self.rate_hz):
            import soxr

            resampler = soxr.ResampleStream(self.rate_hz, rate_hz, 1, dtype="float32")
        for block in Decoding(self._file, self._name) if self._kept is None else self._kept:
            _mend(block)
            mono = self._weights @ block - self._offset
            self._on_block()
            yield resampler.resample_chunk(mono).clip(-1, 1) if resampler else mono
        if resampler:
            yield resampler.resample_chunk(np.zeros(0, np.float32), last=True).clip(-1, 1)

    def write_flac(self, target: IO[bytes]) -> int:
        """Writes the signal at its own rate, 48 kHz at most, and returns that rate."""
        rate_hz = min(self.rate_hz, MAX_STORED_RATE_HZ)
        write_flac(target, self.blocks(rate_hz), rate_hz, is_deep=self.is_deep)
        return rate_hz


def _mend(block: np.ndarray) -> bool:
    invalid = ~np.isfinite(block)
    block[invalid] = 0
    return bool(invalid.any())


def write_flac(target: IO[bytes], blocks: Iterator[np.ndarray], rate_hz: int, *, is_deep: bool) -> None:
    """Mono FLAC of 16 bits, or 24 if `is_deep`."""
    import soundfile

    bits = 24 if is_deep else 16
    guarded = _GuardedFile(target)
    try:
        with soundfile.SoundFile(guarded, "w", rate_hz, 1, f"PCM_{bits}", format="FLAC") as flac:
            for block in blocks:
                steps = np.rint(block * 2.0 ** (bits - 1)).clip(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
                flac.write(steps.astype(np.int32) << (32 - bits))
                if guarded.error:
                    break
    finally:
        if guarded.error:
            raise guarded.error


class _GuardedFile:
    """Keeps an error such as a full disk, which libsndfile's callbacks would only print."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.read, self.tell = file, file.read, file.tell
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            self._file.write(data)
        except OSError as error:
            self.error = error
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError as error:
            self.error = error
            return 0


@contextmanager
def open_audio(source: str | os.PathLike[str] | IO[bytes], name: str | None = None) -> Iterator[AudioStream]:
    """For long recordings: `with open_audio(path) as stream: for block in stream.blocks(16000): ...`"""
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            name = name or os.fspath(source)
            try:
                source = stack.enter_context(Path(source).open("rb"))
            except OSError as error:
                raise InputError(f"{name} cannot be opened: {error.strerror}.") from error
        yield AudioStream(source, name or str(getattr(source, "name", None) or "The recording"))


def read_audio(
    source: str | os.PathLike[str] | IO[bytes], rate_hz: int | None = None, *, name: str | None = None
) -> Audio:
    """A whole recording from a path or a seekable file, at `rate_hz` or else at its own rate.

    The format is known by the content. Silence gives zeros and a warning; no sound at all is an InputError.
    """
    with open_audio(source, name) as stream:
        rate_hz = rate_hz or stream.rate_hz
        samples = np.empty(int(stream.duration_s * rate_hz) + 2, np.float32)
        filled = 0
        for block in stream.blocks(rate_hz):
            samples[filled : filled + len(block)] = block
            filled += len(block)
        return Audio(samples[:filled], rate_hz, stream.warnings)
