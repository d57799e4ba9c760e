"""Which transcripts and annotations belong to which recording, going by their paths."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from posixpath import basename, dirname, splitext

from corpus.formats.containers import AUDIO_ENDINGS

TEXT_ENDINGS = (  # Of several transcripts for one recording, the first here gives the words.
    *(".txt", ".lab", ".text", ".trans", ".textgrid", ".eaf", ".wrd", ".words", ".phn", ".phones"),
    *(".rec", ".mlf", ".segs", ".srt", ".vtt", ".collection", ".rtf", ".docx", ".doc", ".odt"),
)
_ENDINGS = {*AUDIO_ENDINGS, *TEXT_ENDINGS}
# Folders that sort files by their kind, and so name no speaker.
_KIND_FOLDER = re.compile(
    r"(wave?|flac|mp3|ogg|m4a|sph|aiff?|audio|sound|recording|clip|media|speech|txt|text|transcript(ion)?|trans"
    r"|prompt|lab|label|text_?grid|tg|grid|annotation|alignment|eaf|elan|praat|phn|wrd)s?"
    r"([ _-]?files)?([ _-]?(8|16|22|24|44|48)(k|khz)?)?",
    re.IGNORECASE,
)


def without_ending(path: str) -> str:
    """Also without a second one, as in "a.wav.txt", but "take 1.2" keeps its dot."""
    for _ in range(2):
        stem, ending = splitext(path)
        if ending.lower() not in _ENDINGS:
            break
        path = stem
    return path


def _folders(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/")[:-1] if not _KIND_FOLDER.fullmatch(part))


def speaker_folder(path: str) -> str:
    return (_folders(path) or ("",))[-1]


def _stem(path: str) -> str:
    return basename(without_ending(path)).strip().casefold()


def _place(path: str) -> tuple[str, ...]:
    return tuple(folder.casefold() for folder in _folders(path))


def _group(paths: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path)].append(path)
    return groups


def pair_files(audio_paths: Sequence[str], text_paths: Sequence[str]) -> dict[str, list[str]]:
    """The texts of each recording. A text that could belong to several recordings goes to none.

    The exception is a text in a folder above the speakers' folders, which all of them read.
    """
    pairs: dict[str, list[str]] = {path: [] for path in audio_paths}
    keys: list[Callable[[str], Hashable]] = [
        without_ending,
        lambda path: (dirname(path).casefold(), _stem(path)),
        lambda path: (_place(path), _stem(path)),
    ]
    left = list(text_paths)
    for key in keys:
        audio, texts, left = _group(audio_paths, key), left, []
        for text in texts:
            found = audio.get(key(text), [])
            (pairs[found[0]] if len(found) == 1 else left).append(text)
    places_with_audio = {_place(path) for path in audio_paths}
    _pair_across_folders(pairs, [text for text in left if _place(text) not in places_with_audio])
    return pairs


def _pair_across_folders(pairs: dict[str, list[str]], texts: list[str]) -> None:
    by_place = _group(texts, lambda path: (_place(path), _stem(path)))
    for audio, found in pairs.items():
        place, endings = _place(audio), {splitext(text)[1].lower() for text in found}
        for depth in reversed(range(len(place))):
            shared = by_place.get((place[:depth], _stem(audio)), [])
            found += [text for text in shared if splitext(text)[1].lower() == ".txt" and not endings]
            endings |= {".txt"} if found else set()
    used = {text for found in pairs.values() for text in found}

    # Parallel folders under other names, such as Aufnahmen/s1 and Texte/s1: the paths differ in one folder.
    def gapped(path: str) -> list[tuple[tuple[str, ...], str]]:
        parts = (*dirname(path).casefold().split("/"), _stem(path))
        return [((*parts[:k], "/", *parts[k + 1 :]), parts[k]) for k in range(len(parts) - 1)]

    candidates = defaultdict(list)
    for audio in pairs:
        for pattern, folder in gapped(audio):
            candidates[pattern].append((audio, folder))
    claims = defaultdict(list)
    for text in (text for text in texts if text not in used):
        fitting = [
            (*each, folder) for pattern, folder in gapped(text) for each in candidates.get(pattern, [])[:2]
        ]
        # s1 and s2 are two speakers, not two kinds of file.
        if len(fitting) == 1 and re.sub(r"\d", "", fitting[0][1]) != re.sub(r"\d", "", fitting[0][2]):
            claims[fitting[0][0], splitext(text)[1].lower()].append(text)
    for (audio, ending), claimed in claims.items():
        if len(claimed) == 1 and ending not in {splitext(text)[1].lower() for text in pairs[audio]}:
            pairs[audio] += claimed


def is_paired_by_name_alone(audio_path: str, text_path: str) -> bool:
    place = _place(text_path)
    return _place(audio_path)[: len(place)] != place
