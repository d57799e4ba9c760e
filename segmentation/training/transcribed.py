"""Words and sentences in many voices, from Debian packages that hold recordings with their text."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from corpus.formats.audio import read_audio
from segmentation.acoustics.frames import RATE_HZ, Floats

# Folders, each with eSpeak NG's name for its language. Czech is left for measuring; Arabic, Danish and
# Hebrew because their spelling says too little.
_KLETTRES = {name: name for name in ("de", "es", "fr", "hu", "it", "lt", "ml", "nb", "nl", "ru", "tn", "uk")}
_KLETTRES |= {"en": "en-us", "en_GB": "en-gb", "nds": "de", "pt_BR": "pt-br"}
_KTUBERLING = ("de", "en", "es", "fi", "fr", "ga", "it", "nl", "pt", "ro", "sr", "sv")
_TUX_PAINT = ("be", "bg", "ca", "el", "es", "fr", "lt", "nl", "ro", "ru")
_ASTERISK = {"en": "en-us", "fr": "fr", "it": "it", "ru": "ru"}


@dataclass(frozen=True)
class Utterance:
    """`voice` tells speakers apart as far as the package does."""

    voice: str
    language: str
    path: Path
    text: str

    def read_samples(self) -> Floats:
        if self.path.suffix != ".g722":
            return read_audio(self.path, RATE_HZ).samples
        # These files have no header.
        with av.open(self.path, format="g722") as file:
            return np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)]) / np.float32(
                2**15
            )


def _find(pattern: str, path: Path) -> list[tuple[str, str]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return re.findall(pattern, content.decode("utf-8-sig", "replace"), re.MULTILINE)


def _list_klettres(share: Path) -> Iterator[Utterance]:
    for folder, language in _KLETTRES.items():
        for text, name in _find(r'name="(.+?)"\s+file="(.+?)"', share / "klettres" / folder / "sounds.xml"):
            yield Utterance(f"KLettres {folder}", language, share / "klettres" / name, text.lower())


def _list_ktuberling(share: Path) -> Iterator[Utterance]:
    """Most of these files are named after their word. The others will not align."""
    for language in _KTUBERLING:
        for path in sorted((share / "ktuberling" / "sounds" / language).iterdir()):
            text = re.sub(r"^\w+?_", "", path.stem) if language in ("en", "fr") else path.stem
            if language != "de" or "_" not in text:
                yield Utterance(f"KTuberling {language}", language, path, text)


def _list_tux_paint(share: Path) -> Iterator[Utterance]:
    for stamp in sorted((share / "tuxpaint" / "stamps").rglob("*.txt")):
        for language, text in _find(r"^(\w+)\.utf8=(.+)$", stamp):
            if language in _TUX_PAINT:
                path = stamp.with_name(f"{stamp.stem}_desc_{language}.ogg")
                yield Utterance(f"Tux Paint {language}", language, path, text)


def _list_asterisk(share: Path) -> Iterator[Utterance]:
    for code, language in _ASTERISK.items():
        script = share / "doc" / f"asterisk-core-sounds-{code}" / f"core-sounds-{code}.txt.gz"
        folder = next((share / "asterisk" / "sounds").glob(f"{code}_*"), share)
        for name, text in _find(r"^([\w/-]+): *([^\[(<*#\n]+)$", script):
            yield Utterance(f"Asterisk {code}", language, folder / f"{name}.g722", text)


def _list_fish_fillets(share: Path) -> Iterator[Utterance]:
    """The letters m and v in a line's name mark the two main parts."""
    game = share / "games" / "fillets-ng"
    for script in sorted(game.glob("script/*/dialogs_nl.lua")):
        for name, text in _find(r'^dialogId\("(.+?)",.*\s+dialogStr\("(.+)"\)', script):
            if part := re.search(r"-([mv])-", name):
                path = game / "sound" / script.parent.name / "nl" / f"{name}.ogg"
                yield Utterance(f"Fish Fillets {part[1]}", "nl", path, text)


def list_utterances(share: Path) -> list[Utterance]:
    """Everything below `share`, which is /usr/share where the packages are installed."""
    listers = (_list_klettres, _list_ktuberling, _list_tux_paint, _list_asterisk, _list_fish_fillets)
    return [each for lister in listers for each in lister(share) if each.path.exists()]
