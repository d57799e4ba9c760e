"""From audio to measured segments, for one recording or for a corpus on all cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from corpus.formats.collection import Entry
from segmentation.acoustics import RATE_HZ, Audio, Signals, measure_segments
from segmentation.hmm import Model, Recognition
from segmentation.hmm.recogniser import recognise_with_signals
from segmentation.segments import Segments, Sonorants
from segmentation.syllables import estimate_syllables
from segmentation.table import SegmentedRecording
from workspace.errors import InputError

_RECORDINGS_PER_TASK = 8


@dataclass(frozen=True)
class Analysis:
    """All that one pass over a recording finds."""

    signals: Signals
    recognition: Recognition

    def segments(self, sonorants: Sonorants = "V") -> Segments:
        """C, V and S segments with their five properties, counting sonorant consonants as `sonorants`."""
        found = self.recognition
        return measure_segments(self.signals, found.start_s, found.end_s, found.classes, sonorants)


@dataclass(frozen=True)
class Outcome:
    """What became of one entry of a corpus: `recording`, or else the `error` that says why not."""

    recording: SegmentedRecording | None
    error: str = ""
    warnings: tuple[str, ...] = ()


def analyse(audio: Audio, model: Model, *, threads: int = 1) -> Analysis:
    """Analyse 16 kHz mono audio. Given in blocks, three hours of it take under 1 GB of memory."""
    return Analysis(*recognise_with_signals(audio, model, threads))


def _segment_entry(entry: Entry, *, model: Model, sonorants: Sonorants, threads: int) -> Outcome:
    try:
        with entry.open_audio() as stream:
            analysis = analyse(stream.blocks(RATE_HZ), model, threads=threads)
    except InputError as error:
        return Outcome(None, str(error))
    warnings = [f"{entry.audio_file.name}: {warning}" for warning in stream.warnings]
    # Segments need no words, so a transcript that cannot be read costs only the syllable count.
    problems: dict[str, str] = {}
    words = entry.content(stream.duration_s, problems).words
    recording = SegmentedRecording(
        entry.name,
        analysis.segments(sonorants),
        entry.speaker,
        entry.language,
        entry.style,
        entry.text_id,
        sonorants=sonorants,
        with_sonorants_as_c=analysis.segments("C") if sonorants == "V" else None,
        text_syllables=estimate_syllables(words, entry.language or None) if words else None,
    )
    return Outcome(recording, warnings=(*warnings, *problems.values()))


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)


def _count_workers(entries: Sequence[Entry], cores: int) -> int:
    # Starting a process costs as much as segmenting a few minutes of speech.
    return cores if len(entries) >= 2 * cores else 1


def _map_in_processes[Result](
    work: Callable[[Entry], Result], entries: Sequence[Entry], workers: int
) -> Iterator[Result]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        batch = min(max(len(entries) // (8 * workers), 1), _RECORDINGS_PER_TASK)
        yield from pool.map(work, entries, chunksize=batch)
    except BrokenProcessPool as error:
        raise InputError("A worker was stopped, probably for lack of memory. Use fewer cores.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def map_entries[Result](
    work: Callable[[Entry], Result],
    entries: Sequence[Entry],
    *,
    cores: int | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Iterator[Result]:
    """`work(entry)` for each entry, in order, on all cores.

    The work goes to other processes: it must be picklable, and a script must call this under
    `if __name__ == "__main__"`.
    """
    workers = _count_workers(entries, cores or os.process_cpu_count() or 1)
    results = _map_in_processes(work, entries, workers) if workers > 1 else map(work, entries)
    for done, result in enumerate(results, 1):
        on_progress(done / len(entries))
        yield result


def segment_corpus(
    entries: Sequence[Entry],
    model: Model,
    *,
    sonorants: Sonorants = "V",
    cores: int | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Iterator[Outcome]:
    """An outcome for each entry, in order. A recording that cannot be read stops no other.

    It runs on `map_entries`. With too few recordings for that, the cores share each recording.
    """
    cores = cores or os.process_cpu_count() or 1
    work = partial(
        _segment_entry, model=model, sonorants=sonorants, threads=cores // _count_workers(entries, cores)
    )
    return map_entries(work, entries, cores=cores, on_progress=on_progress)
