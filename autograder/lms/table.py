"""A delimited file whose cells can be replaced without touching any other byte.

The csv module cannot do that: it forgets how each cell was quoted and how each line ended.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.collect.spelling import fold
from gradcheck.errors import UserError

MAX_BYTES = 50 * 10**6
SEPARATORS = ",;\t"

_LINE_END = re.compile(r"\r\n?|\n")
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Row:
    """`raw` cells are as written, quotes and all; `start` is the row's offset in the text."""

    raw: list[str]
    start: int
    line: int = 0

    def __getitem__(self, column: int | None) -> str:
        if column is None or column >= len(self.raw):
            return ""
        cell = self.raw[column].strip()
        if cell.startswith('"') and cell.endswith('"'):
            return cell[1:-1].replace('""', '"').strip()
        return cell

    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


@dataclass(frozen=True)
class Table:
    text: str
    encoding: str
    separator: str = ","

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        cell = re.compile(
            rf'( *"(?:[^"]++|"")*+" *|[^{self.separator}\r\n]*)({self.separator}|\r\n?|\n|\Z)'
        )
        start = int(self.text.startswith("\ufeff"))
        raw, line = [], 1
        for match in cell.finditer(self.text, start):
            raw.append(match[1])
            if match[2] != self.separator:
                if any(text.strip().strip('"') for text in raw):
                    yield Row(raw, start, line)
                line += len(_LINE_END.findall(self.text, start, match.end()))
                raw, start = [], match.end()

    def rewritten(
        self, rows: list[Row], values: Mapping[int, Mapping[int, str]], keep: Sequence[int] = ()
    ) -> bytes:
        """`values` are new cells, by a row's start and the column. `keep` may limit the columns."""
        pieces, done = [], 0
        for row in rows:
            new = values.get(row.start, {})
            raw = row.raw + [""] * (max(new, default=0) + 1 - len(row.raw))
            for column, value in new.items():
                is_quoted = raw[column].lstrip().startswith('"') or set(value) & {
                    self.separator,
                    '"',
                }
                raw[column] = '"{}"'.format(value.replace('"', '""')) if is_quoted else value
            kept = [raw[column] for column in keep if column < len(raw)] or raw
            pieces += [self.text[done : row.start], self.separator.join(kept)]
            done = row.start + len(self.separator.join(row.raw))
        return "".join([*pieces, self.text[done:]]).encode(self.encoding, "surrogateescape")

    def encodable(self, text: str) -> str:
        return text.encode(self.encoding, "replace").decode(self.encoding)


def read_table(path: Path) -> Table:
    if not path.is_file():
        raise UserError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB for a gradebook")
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise UserError(
            f"{path} is a workbook (.xlsx, .xls, .ods) or a zip. "
            "Export the gradebook as CSV, or save it as 'CSV UTF-8'."
        )
    # The encoding has to be known, since the file is written back in it.
    encoding = _UTF16.get(data[:2], "utf-8")
    try:
        return Table(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise UserError(f"{path} is damaged ({error.reason}). Export it again.") from error
        return Table(data.decode("cp1252", "surrogateescape"), "cp1252")


def number(text: str) -> float | None:
    """12.5, 12,5 or 1.000,00. None for anything else, such as 1,000, which can be read two ways."""
    text = re.sub(r"[\s']", "", fold(text))
    if re.fullmatch(r"\d([.,]\d+)?e[+-]\d\d?", text):
        return float(text.replace(",", "."))
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+(?=[.,]))(?:[.,](\d+))?", text)
    if not match or re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):
        return None
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}")
