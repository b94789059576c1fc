"""Where `app.py`, `pages/` and the examples are: inside an installed wheel, else the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

SITE = _PACKAGE / "_site" if (_PACKAGE / "_site").is_dir() else _PACKAGE.parents[1]
