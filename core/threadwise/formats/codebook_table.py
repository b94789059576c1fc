"""A scheme's codes from a pasted list or a CSV file, one code a row."""

import csv
import io
import re

from PIL import ImageColor

from threadwise.domain.scheme import Code, folded
from threadwise.errors import InputError
from threadwise.formats.source import encoding_of

MOST_BYTES = 1_000_000

_HEADINGS = {
    "name": "code name label category tag code_name",
    "key": "key shortcut hotkey letter",
    "colour": "colour color",
    "meaning": "meaning description definition explanation",
    "collapses_to": "collapses_to",
    "scheme": "scheme",
}
_FIELD_OF = {word: field for field, words in _HEADINGS.items() for word in words.split()}
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d+[.)])\s+")
_NAME_AND_MEANING = re.compile(r"(.+?)(?::\s|:$|\uff1a|\s[-=\u2013\u2014]\s)(.*)")
_BETWEEN_CELLS = re.compile(r"[,;\t|]")
_RULE = re.compile(r"[-: ]{2,}")  # As under a Markdown table's header. A lone "-" is a code.
_HEX = re.compile(r"#[0-9a-fA-F]{3}([0-9a-fA-F]{3})?")

Rows = list[list[str]]


def read_codes(content: str | bytes) -> tuple[Code, ...]:
    """The codes of a table, or of lines such as "Question: asks for something".

    Under a header, other columns join the meaning. Without one, the name comes first, and a key
    and a colour are known by their look.
    """
    if len(content) > MOST_BYTES:
        raise InputError(f"A codebook may hold {MOST_BYTES // 10**6} MB at most.")
    text = content if isinstance(content, str) else content.decode(encoding_of(content), "replace")
    rows = _rows(text.removeprefix("\ufeff"))
    start = next((n for n, row in enumerate(rows[:10]) if _is_header(row, first=n == 0)), None)
    if start is None:
        found = [_by_look(row) for row in rows]
    else:
        found = [_by_header(rows[start], row) for row in rows[start + 1 :]]
    if len({fields.pop("scheme") for fields in found if "scheme" in fields}) > 1:
        raise InputError("This codebook holds several schemes. Add them one at a time.")
    if not found:
        raise InputError("There are no codes here. Give one a line: its name, then its meaning.")
    return tuple(map(_code, found))


def _rows(text: str) -> Rows:
    lines = [_BULLET.sub("", line) for line in text.splitlines() if line.strip()]
    listed = [
        [*x.groups()] if (x := _NAME_AND_MEANING.fullmatch(line)) else [line] for line in lines
    ]
    if _is_list(listed):
        return listed

    def split(separator: str) -> Rows:
        reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        return [[_BULLET.sub("", x).strip() for x in row] for row in reader if "".join(row).strip()]

    def fit(rows: Rows) -> tuple[bool, int]:
        has_header = any(len(row) > 1 and _is_header(row, first=False) for row in rows[:10])
        return has_header, sum(len(row) > 1 for row in rows)

    try:
        rows = max(map(split, "\t;|,"), key=fit)
    except csv.Error as error:
        raise InputError(f"This codebook cannot be read as a table: {error}.") from None
    return [row for row in rows if not _RULE.fullmatch("".join(row))]


def _is_list(rows: Rows) -> bool:
    """Whether more lines can only be "Name: meaning" than can only be a table's rows."""
    plain_pairs = sum(len(row) == 2 and not _BETWEEN_CELLS.search(row[0]) for row in rows)
    table_rows = sum(len(row) == 1 and bool(_BETWEEN_CELLS.search(row[0])) for row in rows)
    return plain_pairs > table_rows


def _is_header(row: list[str], *, first: bool) -> bool:
    fields = [_FIELD_OF.get(folded(cell)) for cell in row if cell]
    return "name" in fields and (sum(map(bool, fields)) > 1 or (first and len(fields) == 1))


def _by_header(header: list[str], row: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    named = [_FIELD_OF.get(folded(heading)) for heading in header]
    rest = row[len(header) :]  # A meaning with commas that nobody quoted.
    notes = []
    for place, (heading, field, cell) in enumerate(zip(header, named, row, strict=False)):
        if cell and field and named.index(field) == place:
            fields[field] = cell
        elif cell:
            notes.append(f"{heading}: {cell}" if heading else cell)
    meaning = ", ".join(filter(None, [fields.get("meaning"), *rest]))
    return fields | {"meaning": " ".join([meaning, *notes]).strip()}


def _by_look(row: list[str]) -> dict[str, str]:
    name, *cells = (cell.strip() for cell in row if cell.strip())
    key = next((cell for cell in cells if len(cell) == 1), "")
    colour = next(filter(_HEX.fullmatch, cells), "")
    meaning = ", ".join(cell for cell in cells if cell not in (key, colour))
    return {"name": name, "key": key, "colour": colour, "meaning": meaning}


def _code(fields: dict[str, str]) -> Code:
    if not fields.get("name"):
        raise InputError(f"A row has no code's name: {' '.join(fields.values())[:80]!r}.")
    return Code(
        fields["name"],
        fields.get("key", "").lower(),
        fields["meaning"],
        colour=hex_colour(fields["colour"]) if fields.get("colour") else "",
        collapses_to=fields.get("collapses_to", "").upper(),
    )


def hex_colour(colour: str) -> str:
    """Any colour of CSS, such as "teal" or "#08f", as six digits."""
    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(colour))
    except ValueError:
        raise InputError(f"{colour!r} is no colour. Write one such as teal or #3b82d6.") from None
