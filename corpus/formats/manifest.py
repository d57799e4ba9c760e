"""The table that gives each recording's speaker, language, style, text_id and text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname

from corpus.formats.limits import MAX_DETAIL_CHARACTERS
from corpus.formats.members import Member
from corpus.formats.pairing import without_ending
from corpus.formats.tables import Table, column_key, read_table
from corpus.formats.text import encoding_warnings
from workspace.errors import InputError

DETAILS = ("speaker", "language", "style", "text_id")
_COLUMNS = ("file", *DETAILS, "text")
_NAME = re.compile(r"manifest( ?\(\d+\))?(\.(csv|tsv|txt|xlsx|xls|ods)){1,2}", re.IGNORECASE)


def is_manifest(path: str) -> bool:
    return bool(_NAME.fullmatch(basename(path)))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in without_ending(path.replace("\\", "/")).split("/") if part not in ("", "."))


class _Finder:
    """Finds recordings by a path as people type it: with or without its ending and its folders."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._exact = {_parts(path): path for path in paths}
        self._whole, self._tails = defaultdict(list), defaultdict(list)
        for parts, path in self._exact.items():
            folded = tuple(part.casefold() for part in parts)
            self._whole[folded].append(path)
            for start in range(len(parts)):
                self._tails[folded[start:]].append(path)

    def find(self, typed: str, folder: str) -> list[str]:
        if (beside := _parts(f"{folder}/{typed}")) in self._exact:
            return [self._exact[beside]]
        parts = _parts(typed.casefold())
        found = self._whole.get(_parts(f"{folder}/{typed}".casefold())) or self._tails.get(parts, [])
        if len(found) > 1:
            found = [path for path in found if path.startswith(f"{folder}/")] or found
        # A path from the writer's own computer has more folders in front.
        for start in range(1, len(parts)):
            found = found or self._whole.get((*_parts(f"{folder.casefold()}/"), *parts[start:]), [])
        return found


class Manifests:
    """`details` has, for each audio path, the filled cells of its row."""

    def __init__(self, audio_paths: Sequence[str], earlier_paths: Sequence[str] = ()) -> None:
        self._finders = _Finder(audio_paths), _Finder(earlier_paths)
        self.details: dict[str, dict[str, str]] = {}
        self.sources: dict[str, str] = {}
        self.warnings: list[str] = []

    def add(self, manifest: Member) -> None:
        """Takes in all of a manifest or, with an InputError, none of it."""
        table = read_table(data := manifest.read(), manifest.name, _COLUMNS)
        files = table.column("file")
        columns = {column: at for column in _COLUMNS[1:] if (at := table.find(column)) is not None}
        added: dict[str, dict[str, str]] = {}
        missing = []
        for typed, row, number in zip(files, table.rows, table.row_numbers, strict=True):
            place = f"{manifest.name}, row {number}"
            found = next(
                filter(None, (each.find(typed, dirname(manifest.name)) for each in self._finders)), []
            )
            if len(found) > 1:
                raise InputError(
                    f'{place}: "{typed}" could be {found[0]} or {found[1]}. Give its folder too.'
                )
            if not found:
                missing.append(f'"{typed}" (row {number})')
                continue
            known = added.setdefault(found[0], dict(self.details.get(found[0], {})))
            for column, at in columns.items():
                _set_detail(known, column, row[at], f"{place}: {typed}")
        self.details |= added
        self.sources |= dict.fromkeys(added, manifest.name)
        self.warnings += table.warnings + _unused_columns(table) + encoding_warnings(data, manifest.name)
        if missing:
            self.warnings.append(f"{manifest.name} names files that are not there: {some_of(missing)}.")


def _set_detail(known: dict[str, str], column: str, value: str, place: str) -> None:
    if column != "text" and len(value) > MAX_DETAIL_CHARACTERS:
        raise InputError(f"{place} has a {column} of over {MAX_DETAIL_CHARACTERS} characters. Shorten it.")
    if value and known.setdefault(column, value) != value:
        raise InputError(
            f'{place} has the {column} "{value[:40]}" here and "{known[column][:40]}" in another row. '
            "Keep one row for each file."
        )


def _unused_columns(table: Table) -> list[str]:
    used = {column_key(column) for column in _COLUMNS}
    unused = [f'"{heading}"' for heading in table.header if heading and column_key(heading) not in used]
    if not unused:
        return []
    return [
        f"{table.name}: the columns {some_of(unused)} were not used. Known columns: {', '.join(_COLUMNS)}."
    ]


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
