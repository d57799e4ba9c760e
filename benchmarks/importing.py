"""How importing scales, and how much memory a long recording takes.

Each import is `juncture import` in a process of its own, on SQLite in a new data folder. The short recordings
are 3 s of noise at 16 kHz, each with a transcript and a TextGrid. An import of one recording gives the cost
of starting, which is subtracted. The headline is the processor time for 2,700 recordings over that for 270,
so 10 is linear. The long recording is 3 hours of 44.1 kHz stereo WAV with 30,000 timed words. Unix only.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from corpus.formats.textgrid import write_textgrid
from corpus.formats.tiers import Tier

_LONG_S, _LONG_RATE_HZ = 3 * 3600, 44_100


def _write_texts(path: Path, duration_s: float) -> None:
    words = [(k * 0.36, (k + 1) * 0.36, "boat") for k in range(int(duration_s / 0.36))]
    path.with_suffix(".txt").write_text(" ".join(word for *_, word in words))
    path.with_suffix(".TextGrid").write_bytes(write_textgrid([Tier("words", "interval", words)], duration_s))


def _write_short(folder: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    for number in range(count):
        path = folder / f"s{number % 27}" / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, rng.integers(-999, 999, 48_000, np.int16), 16_000)
        _write_texts(path, 3)


def _write_long(folder: Path) -> None:
    folder.mkdir()
    second = np.random.default_rng(0).integers(-999, 999, (_LONG_RATE_HZ, 2), np.int16)
    with soundfile.SoundFile(folder / "long.wav", "w", _LONG_RATE_HZ, 2) as file:
        for _ in range(_LONG_S):
            file.write(second)
    _write_texts(folder / "long.wav", _LONG_S)


def _import(folder: Path) -> tuple[float, float]:
    """Processor time in seconds, and peak memory in MB."""
    command = [sys.executable, "-m", "juncture", "import", str(folder), "--project", "P"]
    elsewhere = ("DATABASE_URL", "REDIS_URL", "JUNCTURE_S3_BUCKET")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(elsewhere)}
    process = subprocess.Popen(
        [*command, "--data", f"{folder}-data"], stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"The import of {folder} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def run() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as temporary:
        times_s = {}
        for count in (1, 270, 2700):
            _write_short(folder := Path(temporary, str(count)), count)
            times_s[count], _ = _import(folder)
        _write_long(folder := Path(temporary, "long"))
        long_s, long_mb = _import(folder)
    few_s, many_s = times_s[270] - times_s[1], times_s[2700] - times_s[1]
    return {
        "headline": many_s / few_s,
        "start_s": times_s[1],
        "270_recordings_s": few_s,
        "2700_recordings_s": many_s,
        "3_hours_s": long_s - times_s[1],
        "3_hours_peak_mb": long_mb,
    }
