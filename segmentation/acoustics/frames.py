"""The 10 ms frame grid, and the means to walk a recording of any length in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

RATE_HZ = 16_000
HOP = 160
FRAME_S = HOP / RATE_HZ

Floats = NDArray[np.floating]
# Mono samples at RATE_HZ: one array, or consecutive blocks of any sizes.
Audio = Floats | Iterable[Floats]
# From samples to one row for each frame; frame j is centred on sample j * HOP.
FrameMeasure = Callable[[Floats], Floats]

_RINGING_FRAMES = 16
# With its margins and the ringing, a chunk fills a transform of 640 frames.
_CHUNK = 584 * HOP
# Longer than any filter rings: the slowest, the 50 Hz high-pass, is down by 200 dB here.
_MARGIN = 20 * HOP


def raised_cosine(length: int) -> Floats:
    """1 + cos(pi u) at the middles of `length` equal steps of u from -1 to 1, so neither end is zero."""
    return 1 + np.cos(np.pi * (2 * np.arange(length) - length + 1) / length)


def smoothing_weights(half_width: float) -> Floats:
    """1 + cos(pi t / half_width) at each whole t with |t| <= half_width."""
    reach = int(half_width + 1e-9)
    return 1 + np.cos(np.pi * np.arange(-reach, reach + 1) / half_width)


def cut_frames(signal: Floats, length: int, hop: int = HOP) -> Floats:
    """A view (..., frames, length) of the stretches centred on each frame, with zeros outside."""
    size, before = signal.shape[-1], length // 2
    padded = np.zeros((*signal.shape[:-1], size + length), signal.dtype)
    padded[..., before : before + size] = signal
    return sliding_window_view(padded, length, axis=-1)[..., : size // hop * hop : hop, :]


def padded_frames(sample_count: int) -> int:
    """A number of frames that holds the samples and a filter's ringing, and is quick to transform.

    There are only five such numbers in an octave, so that filters' responses can be cached.
    """
    frames = -(-sample_count // HOP) + _RINGING_FRAMES
    unit = 2 ** (frames.bit_length() - 4)
    return unit * next(multiple for multiple in (9, 10, 12, 14, 16) if unit * multiple >= frames)


def smooth(signal: Floats, half_width_s: float, rate_hz: int = RATE_HZ) -> Floats:
    """The raised-cosine mean (..., frames) about each frame, with weights renormalised at the ends."""
    weights = smoothing_weights(half_width_s * rate_hz).astype(signal.dtype)
    hop = round(rate_hz * FRAME_S)
    inside = np.ones(signal.shape[-1], signal.dtype)
    sums, totals = (np.einsum("...i,i", cut_frames(x, len(weights), hop), weights) for x in (signal, inside))
    return sums / totals


def convolve_frames(values: Floats, kernel: Floats) -> Floats:
    """Convolve along the first axis, keeping its length, with zeros outside."""
    from scipy.ndimage import convolve1d

    # NumPy's "same" centres an even kernel one step earlier than SciPy does.
    return convolve1d(values, kernel, axis=0, mode="constant", origin=len(kernel) % 2 - 1)


def typical_level(values: Floats) -> float:
    """The mean of the values weighted by themselves, which pauses hardly move. Silence gives 1."""
    total = values.sum(dtype=np.float64)
    return float(np.square(values, dtype=np.float64).sum() / total) if total > 0 else 1.0


def _cut_chunks(audio: Audio) -> Iterator[tuple[Floats, slice]]:
    """Overlapping runs of samples, each with the frames of it that are clear of the cuts."""
    pending = np.zeros(0, np.float32)
    lead = 0
    for block in [audio] if isinstance(audio, np.ndarray) else audio:
        block = np.asarray(block, np.float32)
        pending = np.concatenate([pending, block]) if len(pending) else block
        while len(pending) >= lead + _CHUNK + 2 * _MARGIN:
            yield pending[: lead + _CHUNK + _MARGIN], slice(lead // HOP, (lead + _CHUNK) // HOP)
            pending, lead = pending[lead + _CHUNK - _MARGIN :], _MARGIN
    yield pending, slice(lead // HOP, None)


def _map_ahead[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int
) -> Iterator[Result]:
    """Like `map`, on several threads, reading only a few tasks ahead."""
    if threads == 1:
        yield from map(function, tasks)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def measure_frames(
    audio: Audio, measures: Sequence[FrameMeasure], threads: int = 1
) -> tuple[list[Floats], float]:
    """Apply each measure in one pass over the audio. Returns their frames and the duration in seconds.

    Audio shorter than a frame is given one frame.
    """

    def measure_chunk(chunk: tuple[Floats, slice]) -> tuple[list[Floats], int]:
        samples, keep = chunk
        padded = samples if len(samples) >= HOP else np.pad(samples, (0, HOP - len(samples)))
        own_samples = _CHUNK if keep.stop else len(samples) - keep.start * HOP
        return [measure(padded)[keep].astype(np.float32, copy=False) for measure in measures], own_samples

    # Growing a bytearray moves no data, whereas joining pieces would hold everything twice.
    buffers, sample_count = [bytearray() for _ in measures], 0
    for measured, own_samples in _map_ahead(measure_chunk, _cut_chunks(audio), threads):
        sample_count += own_samples
        for buffer, rows in zip(buffers, measured, strict=True):
            buffer += rows.tobytes()
    arrays: list[Floats] = [
        np.frombuffer(buffer, np.float32).reshape(-1, *rows.shape[1:])
        for buffer, rows in zip(buffers, measured, strict=True)
    ]
    return arrays, sample_count / RATE_HZ
