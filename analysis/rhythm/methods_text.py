"""A paragraph for a paper's methods section, saying how one result was made."""

from typing import Any

from analysis.rhythm.names import SONORANT_NOTES
from analysis.rhythm.settings import HELD_OUT_MIN_ROWS, PAPER_MARKER_P, PAPER_RESAMPLES, PERMUTATIONS


def write_methods(result: dict[str, Any], segmented_by: str, version: str) -> str:
    settings, groups = result["settings"], result["groups"]
    recordings, minutes = sum(g["recordings"] for g in groups), sum(g["duration_s"] for g in groups) / 60
    grouping = f", grouped by {' and '.join(settings['group_by'])}," if settings["group_by"] else ""
    sentences = [
        f"Rhythm was analysed with Juncture {version} (seed {settings['seed']}).",
        f"The {recordings:,} recordings ({minutes:,.1f} min){grouping} were cut into consonantal (C), vocalic (V) "
        f"and silent segments by {segmented_by}; for the regressions, "
        f"{SONORANT_NOTES[result['sonorants']['regressions']].rstrip('.')}.",
    ]
    if settings["paper_filter"]:
        sentences.append(
            f"Another {len(result['filtered_out']):,} were left out as outside the 10th to 90th percentile of their "
            "language in duration or syllable count."
        )
    if result["perceived_edges"]:
        sentences.append(
            f"Besides the pauses, {result['perceived_edges']:,} perceived boundaries counted as phrase edges."
        )
    sentences.append(
        "Following Kochanski, Loukina, Keane, Shih and Rosner (Long-Range Prosody Prediction and Rhythm), each "
        "segment's log duration, loudness, frication, loudness skew and spectral change were predicted from those "
        f"of the 1 to 7 segments {'after' if settings['backwards'] else 'before'} it, separately for initial, medial "
        "and final C and V, as was the log duration of pauses."
    )
    if settings["class_indicator"]:
        sentences.append("The class of the segment before a pause was a further predictor.")
    held_out = (
        f"Properties were centred by speaker and class, every order used the same rows (at least {HELD_OUT_MIN_ROWS}), "
        "and r² is that of ridge regression, with an empirical-Bayes penalty for each lag, on texts held out in up to "
        "ten folds (contiguous blocks where texts were few). "
        f"Its 95% intervals come from {settings['resamples']:,} resamples of whole texts or blocks, corrected for "
        "optimism, and are t intervals where there were fewer than 20."
    )
    if result["method"] == "paper":
        sentences += [
            f"As in that paper, r² is that of least squares on the raw properties, averaged over {PAPER_RESAMPLES} "
            f"resamples of rows, and orders 1 and 7 are marked where they differ at p < {PAPER_MARKER_P}. This r² is "
            "above zero even in pure noise, so the value expected of noise is given beside it.",
            f"Comparisons of groups and of directions were made otherwise, at equal numbers of rows. {held_out}",
        ]
    else:
        sentences += [
            held_out,
            "A gain over order 1 was called real where it was positive on held-out rows and the least-squares gain "
            f"beat a null that kept lag 1 and shuffled the farther lags within recordings ({PERMUTATIONS} "
            "permutations, with a fitted tail corrected for clustering), at a false discovery rate of 5%.",
            "Groups, and speech played forwards and backwards, were compared at equal numbers of rows.",
        ]
    sentences.append(
        f"For the classical metrics, {SONORANT_NOTES[result['sonorants']['metrics']].rstrip('.')}. They were computed "
        "for each recording without pauses, then averaged by speaker and over speakers, with 95% t intervals."
    )
    return " ".join(sentences)
