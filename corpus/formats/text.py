"""Bytes to text."""

import io
import unicodedata

import chardet

from workspace.errors import InputError

_NOT_PLAIN_TEXT = {
    b"{\\rtf": "rich text (RTF)",
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word, Pages or other zipped document",
    b"\xd0\xcf\x11\xe0": "a Word or Excel document",
}
# What editors and spreadsheets save. Each rarer candidate would win some short texts that are not its own.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949"),
    *(f"cp{page}" for page in range(1250, 1259)),
    *("iso8859-2", "koi8-r", "mac-roman", "cp850", "cp866", "gb18030", "big5", "euc-jp"),
)
_ENOUGH_WORDS = 10
_SEPARATORS = bytes.maketrans(b'",;', b"   ")


def _is_wide(data: bytes) -> bool:
    return b"\0" in data or data.startswith((b"\xff\xfe", b"\xfe\xff"))


def _telling_words(data: bytes) -> bytes:
    """The words beyond ASCII. Amid a TextGrid's keywords, Czech or Russian would pass for French."""
    if _is_wide(data):
        return data
    lines = (line for line in io.BytesIO(data) if not line.isascii())
    words = (word for line in lines for word in line.translate(_SEPARATORS).split() if not word.isascii())
    return b"".join(word + b" " for word in dict.fromkeys(words))


def decode_text(data: bytes, name: str = "The file") -> str:
    """Text in any encoding, as NFC with "\\n" for line ends and no byte-order mark."""
    for signature, kind in _NOT_PLAIN_TEXT.items():
        if data.startswith(signature):
            raise InputError(f"{name} is {kind}, not plain text. Save it as plain text (UTF-8).")
    encoding = chardet.detect(_telling_words(data), include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(f"{name} is not text, or is damaged. Save it again as plain text (UTF-8).")
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))


def encoding_warnings(data: bytes, name: str) -> list[str]:
    """Asks for a look at a file in an old code page that has too few words to be sure which."""
    if data.isascii() or _is_wide(data) or len(words := _telling_words(data).split()) >= _ENOUGH_WORDS:
        return []
    sample = b" ".join(words) + b" "
    if (read := decode_text(sample, name)) == unicodedata.normalize(
        "NFC", sample.decode("utf-8-sig", "replace")
    ):
        return []
    return [
        f'{name} does not say how it is encoded. If "{read.strip()[:60]}" is misspelled, save it as UTF-8.'
    ]
