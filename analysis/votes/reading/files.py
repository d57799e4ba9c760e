"""From the files that a researcher has to panels: tells the formats apart by their content."""

import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from analysis.votes.archive import MANIFEST, name_votes
from analysis.votes.panel import Layer, Panel
from analysis.votes.reading import lmeds
from analysis.votes.reading.building import build_panel
from analysis.votes.reading.layouts import HEADER_NAMES, read_layout
from analysis.votes.reading.long_table import LongTable
from analysis.votes.settings import Settings
from corpus.formats.tables import stream_table
from corpus.formats.text import decode_text
from workspace.errors import InputError

MOST_BYTES = 2**30
MOST_FILES = 20_000
_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", MANIFEST)


@dataclass(frozen=True)
class VoteFiles:
    """What was read. The settings are the defaults, unless an archive brought its own."""

    panels: dict[Layer, Panel]
    warnings: list[str]
    settings: Settings = field(default_factory=Settings)

    @property
    def panel(self) -> Panel:
        """The boundaries, or the prominences if there are only those."""
        return self.panels.get(Layer.BOUNDARY) or self.panels[Layer.PROMINENCE]


def read_votes(*paths: str | Path, layer: Layer | str = Layer.BOUNDARY) -> VoteFiles:
    """Read long or wide tables, LMEDS files or a Juncture archive, from files, folders or zips.

    `layer` says what a long or wide table is about; the other formats say so themselves.
    Raises InputError, naming the file and the row, for anything that cannot be read with certainty.
    """
    files: dict[str, bytes] = {}
    for path in map(Path, paths):
        found = (
            sorted(p for p in path.rglob("*") if _is_wanted(p.relative_to(path).as_posix()))
            if path.is_dir()
            else [path]
        )
        if not found:
            raise InputError(f"{path} holds no CSV, TSV or XLSX file.")
        files |= {file.as_posix(): file.read_bytes() for file in found}
    return parse_votes(files, layer=layer)


def parse_votes(files: Mapping[str, bytes], *, layer: Layer | str = Layer.BOUNDARY) -> VoteFiles:
    """As `read_votes`, for the content of files by name."""
    unpacked: dict[str, bytes] = {}
    for name, content in files.items():
        unpacked |= _unpack(name, content, MOST_BYTES - sum(map(len, unpacked.values())))
    manifests = [name for name in unpacked if PurePosixPath(name).name == MANIFEST]
    if len(manifests) > 1:
        raise InputError(
            f"{manifests[0]} and {manifests[1]} belong to different archives. Give one at a time."
        )
    if manifests:
        return _read_archive(manifests[0], unpacked)

    warnings: list[str] = []
    panels = {}
    for found, tables in _read_tables(unpacked, Layer(layer), warnings).items():
        panels[found], notes = build_panel(LongTable.join(tables), found)
        warnings += notes
    if not panels:
        raise InputError(f"{', '.join(list(files)[:5])}: no votes on boundaries or prominence were found.")
    return VoteFiles(panels, list(dict.fromkeys(warnings)))


def _is_wanted(name: str) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)
    return name.lower().endswith(_ENDINGS) and not hidden


def _unpack(name: str, content: bytes, bytes_left: int) -> dict[str, bytes]:
    if not content.startswith(b"PK\x03\x04"):
        return {name: content}
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}:  # A workbook is a zip too.
                return {name: content}
            members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
            members = {path: member for path, member in sorted(members.items()) if _is_wanted(path)}
            if len(members) > MOST_FILES or sum(m.file_size for m in members.values()) > bytes_left:
                raise InputError(f"{name} holds more than {MOST_FILES:,} tables or 1 GB of them. Split it.")
            # Asking for no more than the stated size keeps a zip that lies about it from filling the memory.
            return {f"{name}/{path}": archive.open(m).read(m.file_size + 1) for path, m in members.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{name} is damaged or has a password. Save or pack it again.") from error


def _read_tables(
    files: Mapping[str, bytes], layer: Layer, warnings: list[str]
) -> dict[Layer, list[LongTable]]:
    raw = {name: decode_text(content, name) for name, content in files.items() if lmeds.is_raw(content)}
    others = {name: content for name, content in files.items() if name not in raw}
    if raw:
        transcripts = {
            PurePosixPath(n).stem: decode_text(c, n) for n, c in others.items() if n.lower().endswith(".txt")
        }
        if tables_too := [name for name in others if _is_wanted(name) and not name.lower().endswith(".txt")]:
            warnings.append(
                "Only the raw LMEDS files were read, so that no vote counts twice. "
                f"Import these on their own if you need them: {', '.join(tables_too[:10])}."
            )
        return {
            found: [LongTable.from_rows(rows)]
            for found, rows in lmeds.read_raw(raw, transcripts, warnings).items()
        }

    tables = defaultdict(list)
    for name, content in others.items():
        table, stream = stream_table(content, name, HEADER_NAMES)
        warnings += table.warnings
        if lmeds.is_aggregate(table):
            prefix = f"{PurePosixPath(name).stem} " if len(others) > 1 else ""
            for found, rows in lmeds.read_aggregate(name, table, stream, prefix=prefix).items():
                tables[found].append(LongTable.from_rows(rows))
        else:
            tables[layer].append(read_layout(name, table, stream, warnings))
    return tables


def _read_archive(manifest_name: str, files: Mapping[str, bytes]) -> VoteFiles:
    try:
        manifest = json.loads(files[manifest_name])
        settings = Settings(**manifest["settings"])
        questionnaires = {
            Layer(layer): {
                question: {listener: str(answer) for listener, answer in answers.items()}
                for question, answers in details["questionnaire"].items()
            }
            for layer, details in manifest["layers"].items()
        }
        names = {layer: manifest_name.removesuffix(MANIFEST) + name_votes(layer) for layer in questionnaires}
        contents = {layer: files[name] for layer, name in names.items()}
        if not contents:
            raise ValueError
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{manifest_name} or the votes beside it were changed or lost. Download the archive again."
        ) from error
    panels, warnings = {}, []
    for layer, content in contents.items():
        plain = parse_votes({names[layer]: content}, layer=layer)
        panels[layer] = replace(plain.panel, questionnaire=questionnaires[layer])
        warnings += plain.warnings
    return VoteFiles(panels, warnings, settings)
