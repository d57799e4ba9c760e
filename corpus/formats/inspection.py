"""How any one file, folder or zip is read, as plain data."""

import zipfile
from pathlib import Path
from typing import Any

from corpus.formats.audio import open_audio
from corpus.formats.collection import gather, is_zip, list_members
from corpus.formats.containers import AUDIO_ENDINGS, has_audio_signature
from corpus.formats.documents import Transcript, read_document
from corpus.formats.manifest import is_manifest
from corpus.formats.members import file_member, forget_zips, zip_at
from corpus.formats.tables import TABLE_ENDINGS, Table, read_table
from corpus.formats.tiers import Annotation
from corpus.formats.words import word_warnings
from corpus.formats.workbooks import is_workbook
from workspace.errors import InputError


def inspect_path(path: str) -> dict[str, Any]:
    """`path`, `kind`, `warnings` and `error`, and what was read. A bad file raises nothing."""
    described: dict[str, Any] = {"path": path, "kind": None, "warnings": [], "error": None}
    try:
        return described | _describe(Path(path), path)
    except InputError as error:
        return described | {"error": str(error)}
    except OSError as error:
        return described | {"error": f"{path} cannot be read: {error.strerror or error}."}
    finally:
        forget_zips()


def _describe(path: Path, name: str) -> dict[str, Any]:
    if not path.is_file():
        return _describe_corpus(path)
    member, ending = file_member(path, name), path.suffix.lower()
    head = member.head()
    if has_audio_signature(head) or (ending in AUDIO_ENDINGS and not is_zip(member)):
        with open_audio(path, name) as stream:
            measures = {"duration": stream.duration_s, "rate": stream.rate_hz, "channels": stream.channels}
            return {"kind": "audio", "warnings": stream.warnings, **measures}
    inside = _zip_content(path) if is_zip(member) else None
    if inside == "files":
        return _describe_corpus(path)
    is_table = (
        inside == "workbook" or is_manifest(path.name) or (is_workbook(head) and ending in TABLE_ENDINGS)
    )
    return _describe_document(
        read_table(member.read(), name) if is_table else read_document(member.read(), name)
    )


def _zip_content(path: Path) -> str:
    if not zipfile.is_zipfile(path):
        return "workbook" if path.suffix.lower() in TABLE_ENDINGS else "files"
    names = set(zip_at(path).namelist())
    if names & {"xl/workbook.xml", "xl/workbook.bin"} or path.suffix.lower() == ".ods":
        return "workbook"
    return "document" if names & {"word/document.xml", "content.xml", "Index/Document.iwa"} else "files"


def _describe_document(document: Transcript | Annotation | Table) -> dict[str, Any]:
    if isinstance(document, Transcript):
        return {
            "kind": "transcript",
            "warnings": word_warnings(document.words, document.text),
            "words": document.words,
        }
    if isinstance(document, Table):
        return {"kind": "table", "warnings": document.warnings, "rows": [document.header, *document.rows]}
    tiers = [tier.to_json() for tier in document.tiers]
    return {"kind": "annotation", "warnings": document.warnings, "tiers": tiers}


def _describe_corpus(path: Path) -> dict[str, Any]:
    corpus = gather(list_members(path))
    if not (corpus.entries or corpus.unused or corpus.problems):
        raise InputError(f"{path} holds no files. Give a folder or zip with recordings.")
    pairs, unpaired = [], list(corpus.unused)
    for entry in corpus:
        texts = [entry.manifest_name] * ("text" in entry.listed) + [each.name for each in entry.text_files]
        if texts:
            details = {"speaker": entry.speaker, "language": entry.language, "style": entry.style}
            pairs.append({"audio": entry.audio_file.name, "text": texts[0], "texts": texts, **details})
        else:
            unpaired.append(entry.audio_file.name)
    warnings = [*corpus.problems.values(), *corpus.warnings]
    return {"kind": "corpus", "warnings": warnings, "pairs": pairs, "unpaired": sorted(unpaired)}
