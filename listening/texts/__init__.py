"""What participants read: one JSON file a language, with the keys and `{placeholders}` of en.json."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_FOLDER = Path(__file__).parent


@cache
def built_in_texts(language: str) -> Mapping[str, str]:
    return json.loads((_FOLDER / f"{language}.json").read_text(encoding="utf-8"))


def language_choices() -> list[tuple[str, str]]:
    """Each language's code and its name in that language, English first."""
    codes = sorted((path.stem for path in _FOLDER.glob("*.json")), key=lambda code: (code != "en", code))
    return [(code, built_in_texts(code)["language_name"]) for code in codes]


def fill_text(text: str, **values: object) -> str:
    """Fill in the placeholders. Unlike `str.format`, this is safe on a researcher's own wording."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
