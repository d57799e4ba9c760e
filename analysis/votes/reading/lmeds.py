"""The files of LMEDS: a raw file per listener, or an aggregate table with a row per word."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from analysis.votes.panel import Layer
from analysis.votes.reading.long_table import NumberedRows, VoteRow
from corpus.formats.tables import Table, column_key
from workspace.errors import InputError

# page,[arguments],plays,plays,time,number;,marks. A spreadsheet may have changed the semicolon.
_RAW_ROW = re.compile(r"(?P<page>\w+),\[(?P<arguments>.*?)\],[^\[\]]*?(?:[;\t]|,,)[\s,]*(?P<marks>.*)")
_PAGE_LAYERS = {
    "boundary": [Layer.BOUNDARY],
    "prominence": [Layer.PROMINENCE],
    "boundary_and_prominence": [Layer.BOUNDARY, Layer.PROMINENCE],
}
# Early versions put the initials of the instructions after ".b" and ".p".
_VOTER_COLUMN = re.compile(r"(?P<listener>.+)\.(?P<layer>[bp])(?P<condition>\w*)", re.IGNORECASE)
_COLUMN_LAYERS = {"b": Layer.BOUNDARY, "p": Layer.PROMINENCE}

Rows = dict[Layer, list[VoteRow]]


class _Page(NamedTuple):
    """One stimulus. Page numbers are unreliable, so a page is known by its kind and its arguments."""

    kind: str
    arguments: tuple[str, ...]


class _Answer(NamedTuple):
    file: str
    row: int
    marks: list[str]


def is_raw(content: bytes) -> bool:
    """A row's signs are ASCII, so they can be seen without knowing the encoding."""
    return bool(re.search(rb"(?m)^\W*(login,\[|\w+,\[.*\],.*;)", content[:2000].replace(b"\0", b"")))


def read_raw(texts: Mapping[str, str], transcripts: Mapping[str, str], warnings: list[str]) -> Rows:
    """`texts` by file name, which is the listener's; `transcripts` by name without its ending."""
    answers: dict[_Page, list[_Answer]] = defaultdict(list)
    for file, text in texts.items():
        found = _read_answers(file, text)
        if not found:
            warnings.append(f"{file} has no boundary or prominence page, so it adds no listener.")
        for page, answer in found:
            answers[page].append(answer)

    rows: Rows = defaultdict(list)
    names = _name_items(list(answers))
    wordless = set()
    for page, given in answers.items():
        layers = _PAGE_LAYERS[page.kind]
        length = _count_words(names[page], given, len(layers))
        transcript = page.arguments[1] if len(page.arguments) > 1 else page.arguments[0]
        words = transcripts.get(transcript, "").split()
        if transcript not in transcripts:
            wordless.add(f"{transcript}.txt")
        elif len(words) != length:
            warnings.append(
                f"{transcript}.txt has {len(words)} words, but {given[0].file}, row {given[0].row} has marks "
                f"for {length}, so {names[page]} is shown without words."
            )
            words = []
        for file, row, marks in given:
            listener = PurePosixPath(file).stem
            for number, mark in enumerate(marks):
                turn, index = divmod(number, length)
                word = words[index] if words else ""
                rows[layers[turn]].append(VoteRow(file, row, names[page], index, listener, mark, word, row))
    if wordless:
        listed = ", ".join(sorted(wordless)[:10])
        warnings.append(f"Raw LMEDS files hold no words. To see them, add the transcripts too: {listed}.")
    return rows


def _read_answers(file: str, text: str) -> list[tuple[_Page, _Answer]]:
    found = []
    for row, line in enumerate(text.replace('"', "").splitlines(), 1):
        if line.partition(",")[0].strip() not in _PAGE_LAYERS:
            continue
        if not (match := _RAW_ROW.fullmatch(line.strip().rstrip(",;\t"))) or not match["marks"]:
            raise InputError(f"{file}, row {row} is cut short: it has no marks after “;,”. Delete that row.")
        page = _Page(match["page"], tuple(argument.strip() for argument in match["arguments"].split(",")))
        found.append((page, _Answer(file, row, match["marks"].split(","))))
    return found


def _count_words(item: str, answers: list[_Answer], layers: int) -> int:
    usual = Counter(len(answer.marks) for answer in answers).most_common(1)[0][0]
    for file, row, marks in answers:
        if len(marks) != usual:
            raise InputError(
                f"{file}, row {row} has {len(marks)} marks for {item}, where others have {usual}. "
                "It is cut short or belongs to another transcript: delete that row."
            )
        if usual % layers:
            raise InputError(f"{file}, row {row} has {usual} marks, but needs two for every word.")
    return usual // layers


def _name_items(pages: list[_Page]) -> dict[_Page, str]:
    """By the audio. Where one recording was marked for the same thing on several pages, by page as well."""
    uses = Counter((page.arguments[0], layer) for page in pages for layer in _PAGE_LAYERS[page.kind])
    names, numbers = {}, Counter[str]()
    for page in sorted(pages):
        audio = names[page] = page.arguments[0]
        if any(uses[audio, layer] > 1 for layer in Layer):
            label = f"{audio} ({', '.join([page.kind, *page.arguments[4:5]])})"
            numbers[label] += 1
            names[page] = label if numbers[label] == 1 else f"{label} {numbers[label]}"
    return names


def is_aggregate(table: Table) -> bool:
    return any(re.fullmatch(r"sum\.[bp]\w*", name.casefold()) for name in table.header) or (
        column_key(table.header[0]) == "stimulusid" and any(map(_VOTER_COLUMN.fullmatch, table.header))
    )


def read_aggregate(file: str, table: Table, stream: NumberedRows, *, prefix: str = "") -> Rows:
    """Items are named by their StimulusID, after `prefix`: every aggregate file starts again at s_1."""
    stimulus_column, word_column = table.require("StimulusID", "Word")
    voters, order_columns = [], {}
    for column, name in enumerate(table.header):
        if name.casefold().endswith(".seq"):
            order_columns[name.rpartition(".")[0]] = column
        elif (match := _VOTER_COLUMN.fullmatch(name)) and match["listener"].casefold() != "sum":
            suffix = f" ({match['condition']})" if match["condition"] else ""
            voters.append((column, match["listener"], _COLUMN_LAYERS[match["layer"].casefold()], suffix))
    has_order = all(voter[1] in order_columns for voter in voters)

    rows: Rows = defaultdict(list)
    lengths = Counter[str]()
    for number, row in stream:
        stimulus, word = row[stimulus_column], row[word_column]
        if column_key(stimulus) == "stimulusid":  # The second header, with the listeners made anonymous.
            continue
        for column, listener, layer, suffix in voters:
            item, order = prefix + stimulus + suffix, row[order_columns[listener]] if has_order else ""
            rows[layer].append(
                VoteRow(file, number, item, lengths[stimulus], listener, row[column], word, order)
            )
        lengths[stimulus] += 1
    return rows
