"""Differences in held-out r² at equal numbers of rows: between two groups, and between the two directions."""

from dataclasses import dataclass, field

import numpy as np

from analysis.rhythm.clusters import assign_clusters, draw_clusters, name_text
from analysis.rhythm.contexts import ORDERS, Design
from analysis.rhythm.intervals import find_interval, resample
from analysis.rhythm.results import CONSTANT_TARGET
from analysis.rhythm.ridge import held_out_r2
from analysis.rhythm.sample import Sample, Speech
from analysis.rhythm.selection import Recordings
from analysis.rhythm.stream import Floats, Integers


@dataclass
class Difference:
    """First minus second. With `context` and `target` None, the mean over the `cells` that could be compared."""

    context: str | None
    target: str | None
    order: int
    n: int | None
    cells: int = 0
    r2_first: float | None = None
    r2_second: float | None = None
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
    reason: str | None = None


@dataclass
class Differences:
    means: list[Difference] = field(default_factory=list)
    cells: list[Difference] = field(default_factory=list)


@dataclass(frozen=True)
class _Contrast:
    """`r2` is (2, 7, cells) and `draws` (resamples, 7, cells)."""

    r2: Floats
    draws: Floats
    clusters: float

    def describe(
        self, context: str | None, target: str | None, n: int | None, cells: slice
    ) -> list[Difference]:
        first, second = self.r2[..., cells].mean(axis=-1)
        low, high = find_interval(first - second, self.draws[..., cells].mean(axis=-1), self.clusters)
        figures = np.column_stack([first, second, first - second, low, high]).tolist()
        count = self.r2[..., cells].shape[-1]
        return [Difference(context, target, order, n, count, *figures[order - 1]) for order in ORDERS]


def compare_groups(
    first: Recordings, second: Recordings, designs: list[Design], resamples: int, backwards: bool, seed: int
) -> Differences:
    """Groups that mostly read the same texts are resampled together, text by text, as a paired design."""
    rng = np.random.default_rng(seed)
    texts = [set(map(name_text, group)) for group in (first, second)]
    if 2 * len(texts[0] & texts[1]) >= max(map(len, texts)):
        both = assign_clusters([*first, *second])
        clusters = np.split(both, [sum(len(recording.segments.classes) for recording in first)])
        draws = [draw_clusters(both, resamples, rng)] * 2
    else:
        clusters = [assign_clusters(group) for group in (first, second)]
        draws = [draw_clusters(cluster, resamples, rng) for cluster in clusters]
    speech = [
        Speech.prepare(group, cluster) for group, cluster in zip((first, second), clusters, strict=True)
    ]
    return _compare(
        [each.played_backwards() for each in speech] if backwards else speech, draws, designs, rng
    )


def compare_directions(speech: Speech, designs: list[Design], resamples: int, seed: int) -> Differences:
    """The speech as spoken, minus the same speech played backwards."""
    rng = np.random.default_rng(seed)
    draws = [draw_clusters(speech.cluster, resamples, rng)] * 2
    return _compare([speech, speech.played_backwards()], draws, designs, rng)


def _compare(
    sides: list[Speech], draws: list[Integers], designs: list[Design], rng: np.random.Generator
) -> Differences:
    differences, contrasts = Differences(), []
    for design in designs:
        samples = [speech.sample(design) for speech in sides]
        n = min(len(sample.rows) for sample in samples)
        shortage = min(samples, key=lambda sample: len(sample.rows)).explain_shortage()
        samples = [sample.thinned_to(n, rng) for sample in samples]
        shortage = shortage or samples[0].explain_shortage() or samples[1].explain_shortage()
        compared: list[str] = []
        if not shortage:
            varies = samples[0].fit.targets_vary() & samples[1].fit.targets_vary()
            compared = [target for target, ok in zip(design.targets, varies, strict=True) if ok]
            contrasts.append(_contrast(samples, draws, np.flatnonzero(varies)))
        for target in design.targets:
            if target in compared:
                cell = slice(compared.index(target), compared.index(target) + 1)
                differences.cells += contrasts[-1].describe(design.context, target, n, cell)
            else:
                reason = shortage["reason"] if shortage else CONSTANT_TARGET
                differences.cells += [
                    Difference(design.context, target, order, n, reason=reason) for order in ORDERS
                ]
    if any(contrast.r2.size for contrast in contrasts):
        pooled = _Contrast(
            np.concatenate([contrast.r2 for contrast in contrasts], axis=-1),
            np.concatenate([contrast.draws for contrast in contrasts], axis=-1),
            min(contrast.clusters for contrast in contrasts),
        )
        differences.means = pooled.describe(None, None, None, slice(None))
    return differences


def _contrast(samples: list[Sample], draws: list[Integers], targets: Integers) -> _Contrast:
    first, second = (resample(sample, own).r2 for sample, own in zip(samples, draws, strict=True))
    return _Contrast(
        np.stack([held_out_r2(sample) for sample in samples])[..., targets],
        (first - second)[..., targets],
        min(sample.effective_clusters for sample in samples),
    )


def describe_confounds(first: Recordings, second: Recordings, compared: set[str]) -> dict[str, str]:
    """What else differs between two groups, besides the `compared` fields: a sentence for each such field."""
    confounds: dict[str, str] = {}
    for field_name in ("speaker", "language", "style"):
        ours, theirs = ({getattr(recording, field_name) for recording in group} for group in (first, second))
        if field_name in compared:
            continue
        shared, everyone = len(ours & theirs), len(ours | theirs)
        if field_name == "speaker" and "" in ours | theirs:
            confounds[field_name] = (
                "Not every speaker is named, so this may also be a difference between speakers."
            )
        elif not shared:
            confounds[field_name] = (
                f"The groups have no {field_name} in common, so this is also a difference between {field_name}s."
            )
        elif shared < everyone:
            confounds[field_name] = (
                f"The groups share only {shared} of {everyone} {field_name}s, "
                f"so this is partly a difference between {field_name}s."
            )
    return confounds
