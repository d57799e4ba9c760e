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


def ending_of(path: str) -> str:
    return splitext(path)[1].lower()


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
    left = [text for text in left if _place(text) not in places_with_audio]
    left = _share_prompts(pairs, left)
    _pair_across_folders(pairs, left)
    return pairs


def _share_prompts(pairs: dict[str, list[str]], texts: list[str]) -> list[str]:
    """Gives each recording without a transcript the nearest one above it. Returns the texts left over."""
    prompts = _group((t for t in texts if ending_of(t) == ".txt"), lambda path: (_place(path), _stem(path)))
    used = set()
    for audio, found in pairs.items():
        place = _place(audio)
        above = (prompts.get((place[:depth], _stem(audio))) for depth in reversed(range(len(place))))
        if ".txt" not in map(ending_of, found) and (nearest := next(filter(None, above), None)):
            found.append(nearest[0])
            used.add(nearest[0])
    return [text for text in texts if text not in used]


def _pair_across_folders(pairs: dict[str, list[str]], texts: list[str]) -> None:
    """For parallel folders under any names, such as Aufnahmen/s1 and Texte/s1, and for texts sent later."""

    def tails(path: str) -> list[tuple[str, ...]]:
        parts = (*_place(path), _stem(path))
        return [parts[start:] for start in range(len(parts))]

    by_tail = defaultdict(list)
    for audio in pairs if texts else ():
        for tail in tails(audio):
            by_tail[tail].append(audio)
    claims = defaultdict(list)
    for text in texts:
        found = next(filter(None, map(by_tail.get, tails(text))), [])
        if len(found) == 1 and not _are_siblings(_place(found[0]), _place(text)):
            claims[found[0], ending_of(text)].append(text)
    for (audio, ending), claimed in claims.items():
        if len(claimed) == 1 and ending not in map(ending_of, pairs[audio]):
            pairs[audio] += claimed


def _are_siblings(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """s1 and s2 are two speakers or sessions, not two kinds of file."""
    aligned = zip(reversed(first), reversed(second), strict=False)
    return any(a != b and re.sub(r"\d", "", a) == re.sub(r"\d", "", b) for a, b in aligned)


def is_paired_by_name_alone(audio_path: str, text_path: str) -> bool:
    ours, theirs = ("/".join(("", *_place(path), "")) for path in (audio_path, text_path))
    return not (ours.startswith(theirs) or ours.endswith(theirs))
