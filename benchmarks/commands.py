"""Every command whose work grows with its input, at the papers' size and at ten times that.

The papers' size is 103 simulated listeners of 100 sentences, and a corpus of 2,700 recordings, which are copies
of the demo's synthetic sentences by 60 speakers. Commands that read tables or only list a corpus run at both
sizes. The classifier learns from as many sentences as there are listeners' items, 100 and 1,000, and labels the
whole corpus. Commands that read audio would take hours, so they run on 27 and 270 recordings, and their times
at the papers' sizes are projected along that line. `measure_audio` takes other counts.

Each command is a process of its own, with its start. Times are processor time, children included. Memory is the
peak of the largest process, and never below the benchmark's own. The audio is Opus, and its decoding counts.
`train` takes 100 steps. `backup` and `restore` take the imported recordings, before any is segmented. The
headline is the slowest command on tables at the papers' size, in seconds. Unix only.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from analysis.votes import Panel
from analysis.votes.tables import write_votes
from benchmarks._rig.installation import JUNCTURE, Installation
from corpus.formats.textgrid import read_textgrid, write_textgrid
from corpus.formats.tiers import Tier
from corpus.formats.words import punctuated
from juncture.demo import CORPUS
from listening.screening.simulation import simulate_panel

SIZES = {"papers_size": 1, "ten_times": 10}
_RECORDINGS, _LISTENERS, _LABELLED, _SPEAKERS = 2700, 103, 100, 60

Figures = dict[str, dict[str, float]]


class _Original(NamedTuple):
    """One of the demo's recordings. `words` has each one's text, start, end and boundary label."""

    labels: dict[str, str]
    words: list[tuple[str, float, float, int]]
    segments: list[dict[str, str]]


def time_command(folder: Path, *arguments: object) -> dict[str, float]:
    """Runs `juncture` in the folder, with its data there and never in a lab's own database."""
    command = [*JUNCTURE, *map(str, arguments)]
    environment = Installation(folder).environment
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed: {errors.read().decode()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"s": round(usage.ru_utime + usage.ru_stime, 2), "mb": round(peak_bytes / 1e6)}


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _write_rows(path: Path, rows: Iterator[dict[str, Any]]) -> None:
    first = next(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)


def analyse_demo(folder: Path) -> list[_Original]:
    """Juncture's own segments and word times stand in for labels, with a boundary at each comma."""
    time_command(folder, "segment", CORPUS, "--out", "demo-segments")
    time_command(folder, "align", CORPUS, "--out", "demo-words")
    table = _read_rows(folder / "demo-segments/segments.csv")
    segments = {name: list(rows) for name, rows in groupby(table, itemgetter("recording"))}
    originals = []
    for labels in _read_rows(CORPUS / "manifest.csv"):
        name = Path(labels["file"]).stem
        timed = read_textgrid((folder / f"demo-words/{name}.TextGrid").read_bytes())[0].items
        written = punctuated([item[-1] for item in timed], labels["text"])
        words = [
            (word, start_s, end_s, int(each.endswith(",")))
            for (start_s, end_s, word), each in zip(timed, written, strict=True)
        ]
        originals.append(_Original(labels, words, segments[name]))
    return originals


def _list_copies(originals: Sequence[_Original], count: int) -> Iterator[tuple[str, str, _Original]]:
    """Each copy's name and speaker."""
    for number, original in enumerate(islice(cycle(originals), count)):
        yield f"copy-{number}", f"speaker {number % _SPEAKERS}", original


def _write_corpus(folder: Path, originals: Sequence[_Original], count: int, *, labelled: bool) -> None:
    folder.mkdir()
    manifest = []
    for name, speaker, original in _list_copies(originals, count):
        shutil.copyfile(CORPUS / original.labels["file"], folder / f"{name}.opus")
        manifest.append(original.labels | {"file": f"{name}.opus", "speaker": speaker})
        if labelled:
            classes = [
                (float(row["start_s"]), float(row["end_s"]), row["class"]) for row in original.segments
            ]
            breaks = [(start_s, end_s, str(label)) for _, start_s, end_s, label in original.words]
            tiers = [Tier("broad", "interval", classes), Tier("breaks", "interval", breaks)]
            (folder / f"{name}.TextGrid").write_bytes(write_textgrid(tiers, classes[-1][1]))
    _write_rows(folder / "manifest.csv", iter(manifest))


def _write_words(path: Path, originals: Sequence[_Original], count: int) -> None:
    rows = (
        {"item": name, "speaker": speaker} | dict(zip(("word", "start", "end", "label"), word, strict=True))
        for name, speaker, original in _list_copies(originals, count)
        for word in original.words
    )
    _write_rows(path, rows)


def write_tables(folder: Path, originals: Sequence[_Original], scale: int) -> None:
    folder.mkdir()
    with (folder / "votes.csv").open("wb") as file:
        file.writelines(write_votes(Panel(simulate_panel(_LISTENERS * scale).matrix)))
    segments = (
        row | {"recording": name, "speaker": speaker}
        for name, speaker, original in _list_copies(originals, _RECORDINGS * scale)
        for row in original.segments
    )
    _write_rows(folder / "segments.csv", segments)
    _write_words(folder / "labelled.csv", originals, _LABELLED * scale)
    _write_words(folder / "words.csv", originals, _RECORDINGS * scale)
    _write_corpus(folder / "corpus", originals, _RECORDINGS * scale, labelled=False)


_ON_TABLES = {
    "inspect": "inspect corpus --json",
    "consensus": "consensus votes.csv --json --out consensus",
    "rhythm": "rhythm segments.csv --json --out rhythm",
    "rhythm --method paper": "rhythm segments.csv --method paper --json",
    "boundaries evaluate": "boundaries evaluate labelled.csv",
    "boundaries train": "boundaries train labelled.csv",
    "boundaries apply": "boundaries apply words.csv",
}
_ON_AUDIO = {
    "segment": "segment corpus --out segments",
    "align": "align corpus --out words",
    "train": "train corpus --out model.npz --steps 100",
    "boundaries evaluate": "boundaries evaluate corpus",
    "boundaries train": "boundaries train corpus",
    "boundaries apply": "boundaries apply corpus",
    "import": "import corpus --project Timing",
    "backup": "backup backup.zip",
    "restore": "restore backup.zip --data restored",
}


def _time_each(folder: Path, commands: dict[str, str]) -> Figures:
    return {name: time_command(folder, *line.split()) for name, line in commands.items()}


def measure_audio(folder: Path, originals: Sequence[_Original], few: int = 27, many: int = 270) -> Figures:
    found = {}
    for count in (few, many):
        (own := folder / f"audio-{count}").mkdir()
        _write_corpus(own / "corpus", originals, count, labelled=True)
        found[count] = _time_each(own, _ON_AUDIO)
    figures = {}
    for name in _ON_AUDIO:
        few_s, many_s = found[few][name]["s"], found[many][name]["s"]
        each_s = max(many_s - few_s, 0) / (many - few)
        figures[name] = {f"{few}_s": few_s, f"{many}_s": many_s, f"{many}_mb": found[many][name]["mb"]} | {
            f"projected_{size}_s": round(many_s + each_s * (_RECORDINGS * scale - many))
            for size, scale in SIZES.items()
        }
    return figures


def run() -> dict[str, Any]:
    figures: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        figures["help"] = time_command(folder, "--help")["s"]
        originals = analyse_demo(folder)
        for size, scale in SIZES.items():
            write_tables(folder / size, originals, scale)
            figures[size] = _time_each(folder / size, _ON_TABLES)
        figures["audio"] = measure_audio(folder, originals)
    return {"headline": max(each["s"] for each in figures["papers_size"].values()), **figures}
