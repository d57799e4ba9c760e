"""One pass of the decoder over an audio file."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from corpus.formats.containers import ALLOWED_CONTAINERS, read_promise
from corpus.formats.limits import MAX_DURATION_S
from workspace.errors import InputError

_BLOCK_SAMPLES = 1 << 17
_SMALLEST_HOLE_S = 0.08  # Vorbis stamps stray by up to a block.
_DEEP_FORMATS = ("pcm_s24", "pcm_s32", "pcm_f", "flac", "alac")


class _Nameless:
    """Hides a file's name, so that the decoder goes by the content alone."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except OSError, ValueError, OverflowError:  # A damaged header can point anywhere.
            return -1


class Decoding:
    """Iterate for float32 blocks of shape (channels, samples). The attributes are complete afterwards."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self.rate_hz = self.channels = self.sample_count = self._damaged_packets = 0
        self._padding_s = 0.01
        self.is_deep = False  # More than 16 bits a sample.
        self.warnings: list[str] = []

    def __iter__(self) -> Iterator[np.ndarray]:
        import av

        promise = read_promise(self._file)
        options = {"format_whitelist": ALLOWED_CONTAINERS, "protocol_whitelist": "none"}
        if promise.read_to_end:
            options["ignore_length"] = "1"
            self.warnings.append("The header gives too short a length. The file was read to its end.")
        self._file.seek(0)
        try:
            source: Any = _Nameless(self._file)
            with av.open(source, "r", container_options=options) as container:
                stream = self._choose_stream(container)
                promised_s = promise.duration_s
                if promised_s is None and promise.is_stated:
                    promised_s = _stated_duration_s(container, stream)
                    self._check_length(promised_s)
                yield from _joined(self._frames(container, stream))
        except av.FFmpegError as error:
            raise self._unreadable() from error
        if not self.sample_count:
            raise InputError(f"{self._name} holds no sound, only a header. Export or copy it again.")
        self._warn_of_losses(promised_s, promise.is_unfinished)

    def _choose_stream(self, container: Any) -> Any:
        streams = [stream for stream in container.streams.audio if stream.codec_context]
        if not streams:
            raise InputError(f"{self._name} has no sound track that can be read. Export it as WAV or FLAC.")
        if len(streams) > 1:
            self.warnings.append(f"The file has {len(streams)} sound tracks. The first was read.")
        return streams[0]

    def _frames(self, container: Any, stream: Any) -> Iterator[np.ndarray]:
        import av

        # These stamp each frame exactly. In the others, only a packet that fails to decode shows a hole.
        is_stamped = container.format.name in ("flac", "ogg")
        lost_s, first_s = 0.0, None
        try:
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self._damaged_packets += 1
                    lost_s += float((packet.duration or 0) * (packet.time_base or 0))
                    continue
                for frame in frames:
                    samples = self._samples(frame, stream)
                    if is_stamped and frame.time is not None:
                        first_s = frame.time if first_s is None else first_s
                        late_s = frame.time - first_s - self.sample_count / self.rate_hz
                        lost_s = late_s if late_s > _SMALLEST_HOLE_S else 0
                    if lost_s > 0:  # Silence stands in, so that later labels keep their times.
                        self._damaged_packets += 1
                        yield from self._silence(lost_s)
                        lost_s = 0
                    yield self._counted(samples)
        except av.FFmpegError, IndexError:
            if not self.sample_count:
                raise self._unreadable() from None
            self._damaged_packets += 1

    def _counted(self, samples: np.ndarray) -> np.ndarray:
        self.sample_count += samples.shape[1]
        self._check_length(self.sample_count / self.rate_hz)
        return samples

    def _silence(self, duration_s: float) -> Iterator[np.ndarray]:
        self._check_length(duration_s)
        count = round(duration_s * self.rate_hz)
        for start in range(0, count, _BLOCK_SAMPLES):
            yield self._counted(np.zeros((self.channels, min(_BLOCK_SAMPLES, count - start)), np.float32))

    def _samples(self, frame: Any, stream: Any) -> np.ndarray:
        channels, codec = frame.layout.nb_channels, stream.codec_context.name
        if not self.rate_hz:
            self.rate_hz, self.channels = frame.sample_rate, channels
            if not codec.startswith(("pcm_", "flac")):  # Other formats count the encoder's padding.
                self._padding_s = max(0.1, 2400 / max(self.rate_hz, 1))
            self.is_deep = frame.format.bits > 16 and codec.startswith(_DEEP_FORMATS)
        if frame.sample_rate != self.rate_hz or not 0 < self.rate_hz <= 768_000:
            raise InputError(f"{self._name} is damaged or changes its sampling rate. Export it again as WAV.")
        try:
            raw = frame.to_ndarray()
        except ValueError as error:  # 64-bit integers.
            raise self._unreadable() from error
        if not frame.format.is_planar:
            raw = raw.reshape(-1, channels).T
        with np.errstate(over="ignore", invalid="ignore"):
            samples = raw.astype(np.float32, order="C")
        if raw.dtype.kind == "u":
            samples -= 128
        if raw.dtype.kind != "f":
            samples *= 2.0 ** (1 - 8 * raw.dtype.itemsize)
        if channels != self.channels:
            samples = np.repeat(samples.mean(axis=0, keepdims=True), self.channels, axis=0)
        if codec == "vorbis" and 0 < (left := (stream.duration or 0) - self.sample_count) < frame.samples:
            # The decoder keeps the padding at the end of a short file.
            return samples[:, :left] if stream.time_base * self.rate_hz == 1 else samples
        return samples

    def _check_length(self, duration_s: float) -> None:
        if duration_s > MAX_DURATION_S:
            raise InputError(
                f"{self._name} lasts more than {MAX_DURATION_S // 3600} hours. Split it into parts."
            )

    def _warn_of_losses(self, promised_s: float | None, is_unfinished: bool) -> None:
        duration_s = self.sample_count / self.rate_hz
        if promised_s and promised_s - duration_s > self._padding_s:
            self.warnings.append(
                f"The file is cut short: it should last {promised_s:.2f} s and holds {duration_s:.2f} s."
            )
        elif is_unfinished:
            self.warnings.append(f"The file may be cut short: it stops abruptly after {duration_s:.1f} s.")
        elif self._damaged_packets:
            self.warnings.append(
                "Part of the file is damaged or cut short, and could not be decoded. Listen to it."
            )

    def _unreadable(self) -> InputError:
        self._file.seek(0)
        head = self._file.read(12)
        if not head:
            return InputError(f"{self._name} is empty (0 bytes). Copy or export it again.")
        if head[4:8] == b"ftyp":
            return InputError(
                f"{self._name} is an incomplete M4A or MP4: its index is missing, as when recording "
                "or copying was interrupted. Copy or export it again."
            )
        return InputError(
            f"{self._name} is not audio that can be read, or is damaged. "
            "Export it as WAV, FLAC, MP3, Ogg, Opus, M4A, WebM, AIFF or SPHERE."
        )


def _stated_duration_s(container: Any, stream: Any) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0


def _joined(frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    waiting, count = [], 0
    for frame in frames:
        waiting.append(frame)
        count += frame.shape[1]
        if count >= _BLOCK_SAMPLES:
            yield np.concatenate(waiting, axis=1)
            waiting, count = [], 0
    if count:
        yield np.concatenate(waiting, axis=1)
