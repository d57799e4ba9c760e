"""Labels a recording from its text: eSpeak NG gives the phones, and a network finds their times."""

import re
import subprocess

import numpy as np

from segmentation.acoustics.frames import FRAME_S, Floats
from segmentation.hmm import NetworkModel
from segmentation.hmm.classes import phone_classes
from segmentation.hmm.viterbi import Chain, best_path
from segmentation.phones import describe_phone
from segmentation.training.examples import LABELS, SILENT, SKIPPED, Example
from segmentation.training.realign import score_labels

# A label, and whether it starts a phone. SILENT stands wherever the speaker may pause.
Step = tuple[int, bool]

_SHORTEST_PAUSE_FRAMES = 10
# No phone is squeezed below this share of the mean, so that one the network mishears keeps its frames.
_SHORTEST_SHARE = 0.4
_FEWEST_FRAMES = (2, 5)
# Mean log scores. Below the first a text is not what was said; below the second a phone was not.
_WRONG_TEXT, _UNHEARD_PHONE = -2.2, -3.5
_MOST_UNHEARD = 0.2


def pronounce(text: str, language: str) -> list[Step]:
    """The steps of a text, or none if a phone is not understood. Needs the program `espeak-ng`."""
    command = ["espeak-ng", "-q", "-v", language, "--ipa", "--sep=_", "--stdin"]
    words = " ".join(re.split(r"[\s_.,:;!?¡¿-]+", text))
    printed = subprocess.run(command, input=words, check=True, capture_output=True, encoding="utf-8").stdout
    steps = [(SILENT, True)]
    # eSpeak NG writes an English syllabic l as one symbol.
    for word in printed.replace("əl", "ə_l").split():
        for symbol in filter(None, (part.strip("ˈˌʲ-") for part in word.split("_"))):
            phone = describe_phone(symbol, "ipa")
            if phone.broad in "SX":
                return []
            parts = phone_classes(phone.broad, phone.manner, phone.ipa)
            steps += [(LABELS.index(part), index == 0) for index, part in enumerate(parts)]
        steps.append((SILENT, True))
    return steps


def _build_chain(is_pause: np.ndarray, fewest_frames: np.ndarray) -> Chain:
    """A row of states for each step, of which the last may repeat. Any pause may be left out."""
    lasts = np.cumsum(fewest_frames) - 1
    firsts = lasts - fewest_frames + 1
    arcs = np.eye(lasts[-1] + 1, k=1)
    arcs[lasts, lasts] = 1
    inner_pauses = np.flatnonzero(is_pause[1:-1]) + 1
    arcs[lasts[inner_pauses - 1], firsts[inner_pauses + 1]] = 1
    states = np.arange(len(arcs))
    return Chain((states <= firsts[1]).astype(float), arcs, states >= lasts[-2])


def force_alignment(samples: Floats, steps: list[Step], model: NetworkModel) -> Example | None:
    """The recording with the steps of `pronounce` in time, or None if it seems to say something else."""
    if len(steps) < 3:
        return None
    labels, starts_phone = (np.array(column) for column in zip(*steps, strict=True))
    scores, onset_scores, duration_s = score_labels(samples, model)
    is_pause = labels == SILENT
    mean_frames = np.sum(scores[:, SILENT] < np.log(0.5)) / np.sum(~is_pause)
    fewest_frames = np.full(len(labels), np.clip(round(_SHORTEST_SHARE * mean_frames), *_FEWEST_FRAMES))
    fewest_frames[labels == LABELS.index("r")] = _FEWEST_FRAMES[0]
    fewest_frames[is_pause] = _SHORTEST_PAUSE_FRAMES
    if fewest_frames[~is_pause].sum() > len(scores):
        return None

    step_of_state = np.repeat(np.arange(len(labels)), fewest_frames)
    is_onset = (np.diff(step_of_state, prepend=-1) > 0) & starts_phone[step_of_state]

    def score(frames: slice) -> Floats:
        return scores[frames, labels[step_of_state]] + np.outer(onset_scores[frames], is_onset)

    path = step_of_state[best_path(_build_chain(is_pause, fewest_frames), score, len(scores))]
    heard = scores[np.arange(len(path)), labels[path]]
    taken, firsts, lengths = np.unique(path, return_index=True, return_counts=True)
    is_unheard = np.add.reduceat(heard, firsts) < _UNHEARD_PHONE * lengths
    # The frames of pauses count too, since words that the text lacks end up there.
    is_wrong_text = heard.sum() < _WRONG_TEXT * np.sum(~is_pause[path])
    if is_wrong_text or is_unheard[~is_pause[taken]].mean() > _MOST_UNHEARD:
        return None
    # A pause in which the network hears speech is a breath as often as a sound that the text lacks.
    doubts = np.add.reduceat(heard < _UNHEARD_PHONE, firsts)
    is_unheard |= is_pause[taken] & (doubts > _FEWEST_FRAMES[1])
    edges_s = np.append(np.maximum((firsts - 0.5) * FRAME_S, 0), duration_s)
    return Example(samples, edges_s, np.where(is_unheard, SKIPPED, labels[taken]), starts_phone[taken])
