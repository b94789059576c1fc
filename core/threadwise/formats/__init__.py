"""Reading and writing streams: `read` takes any supported export, `write` gives results back."""

from threadwise.formats.options import FIELDS, CodeColumn, ColumnsError, DateOrderError, ReadOptions
from threadwise.formats.readers import READERS
from threadwise.formats.reading import read
from threadwise.formats.report import Report
from threadwise.formats.writers import WRITERS, write

__all__ = [
    "FIELDS",
    "READERS",
    "WRITERS",
    "CodeColumn",
    "ColumnsError",
    "DateOrderError",
    "ReadOptions",
    "Report",
    "read",
    "write",
]
