"""The cells of Excel and LibreOffice workbooks, as text."""

import datetime
import io
import re
import unicodedata
import zipfile

from corpus.formats.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from workspace.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE))


def read_sheets(data: bytes, name: str) -> dict[str, list[tuple[int, list[str]]]]:
    """For each visible sheet that holds anything, its filled rows with their numbers."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    is_open_document = b"opendocument" in data[:100]
    try:
        if data.startswith(ZIP_SIGNATURE):
            _check_size(data, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for described in workbook.sheets_metadata:
            if described.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(described.name, load_merged_cells=not is_open_document)
            grid = [[_as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            # A cell merged down a column, such as one speaker beside ten files, holds for each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in grid[top + 1 : bottom + 1]:
                    row[left : left + 1] = grid[top][left : left + 1]
            if rows := [(number, row) for number, row in enumerate(grid, 1) if any(row)]:
                sheets[described.name] = rows
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in the Rust reader is no Exception.
        raise InputError(
            f"{name} is no workbook that can be read: it is damaged, has a password, or is another kind of "
            "document. Save the table as .xlsx or CSV, without a password."
        ) from error
    return sheets


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{name} unpacks to more than {MAX_WORKBOOK_BYTES // 10**9} GB. Save it as CSV.")
        for part in archive.namelist():
            if not part.startswith("xl/worksheets/"):
                continue
            # The reader holds the whole rectangle in memory, so one stray cell far away can exhaust it.
            with archive.open(part) as sheet:
                corner = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,7})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**k for k, letter in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > MAX_WORKBOOK_CELLS:
                    raise InputError(
                        f"{name} reaches as far as cell {corner[1].decode()}{corner[2].decode()}. "
                        "Copy the table alone into a new workbook."
                    )


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\r\n", "\n").replace("\0", "")).strip()
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell)
