"""The regressions' rows found by a plain loop, and small recordings written out as text."""

import numpy as np

from segmentation.segments import Segments
from segmentation.table import SegmentedRecording


def make_recording(classes, durations_s=None, name="a", seed=0, **labels):
    edges_s = np.append(0, np.cumsum(durations_s if durations_s is not None else [0.1] * len(classes)))
    properties = np.random.default_rng(seed).normal(size=(len(classes), 5))
    return SegmentedRecording(
        name, Segments(edges_s[:-1], edges_s[1:], np.array(list(classes)), properties), **labels
    )


def list_rows(classes, context, order):
    text, rows = "".join(classes), []
    for target in range(order, len(text) - 1):
        if context == "S":
            fits, history = text[target] == "S", text[target - order : target]
        else:
            fits = text[target - 1 : target + 2] == context.replace(",", "")
            history = text[target - order : target - (context[0] == "S")]
        begins_with_silence = target - order == 0 and text[0] == "S"
        if fits and "S" not in history and not begins_with_silence:
            rows.append(target)
    return rows


def build_design(recordings, context, order, history=None):
    """Predictors with a constant, the five targets, and the recording of each row."""
    predictors, targets, owners = [], [], []
    for recording in recordings:
        values = recording.segments.properties
        for row in list_rows(recording.segments.classes, context, history or order):
            predictors.append([1, *values[row - order : row][::-1].ravel()])
            targets.append(values[row])
            owners.append(recording)
    return np.array(predictors), np.array(targets), owners


def centre(recordings):
    """Copies with each speaker's mean for each class taken off. They must begin and end in silence."""
    centred = []
    for recording in recordings:
        own = [each.segments for each in recordings if each.speaker == recording.speaker]
        values = np.concatenate([each.properties[1:-1] for each in own])
        classes = np.concatenate([each.classes[1:-1] for each in own])
        means = {label: values[classes == label].mean(axis=0) for label in "CVS"}
        old = recording.segments
        new = Segments(
            old.start_s, old.end_s, old.classes, old.properties - [means[label] for label in old.classes]
        )
        centred.append(SegmentedRecording(recording.name, new, recording.speaker, text_id=recording.text_id))
    return centred
