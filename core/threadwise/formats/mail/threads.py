"""Which letters form a thread, and which each one answers."""

import re
from collections import defaultdict

from threadwise.formats.mail.letter import Letter

_RE = (
    "re|ré|r|res|rif|ref|aw|antw|antwort|sv|vs|odp|ynt|vá|atb|ats|bls|trả lời|отв|ответ|відп|απ"
    "|σχετ|השב|رد|回复|回覆|答复|答覆|返信|답장|회신"
)
_TAG = r"\[[^\[\]]*\]"
_REPLY_MARKS = re.compile(rf"(?:(?:{_TAG} *){{0,3}}(?:{_RE})(?:\[\d+\])? ?[:：] *)+", re.IGNORECASE)


def threads(letters: list[Letter]) -> dict[str, list[Letter]]:
    """Letters by the id of their thread's first, which need not be in the archive."""
    above: dict[str, str] = {}

    def root_of(key: str) -> str:
        while key in above:
            above[key] = above.get(above[key], above[key])
            key = above[key]
        return key

    keys = {letter.key for letter in letters}
    by_subject: dict[str, str] = {}
    for letter in letters:
        marks = _REPLY_MARKS.match(letter.subject)
        subject = re.sub(
            rf"{_TAG}|\s", "", letter.subject[marks.end() if marks else 0 :]
        ).casefold()
        letter.post.parents = _parent(letter, keys)
        ancestors = [*letter.references, *letter.post.parents]
        if not ancestors and marks:
            letter.post.parents = None  # A reply, but its headers do not say to what.
            ancestors = [by_subject[subject]] if subject in by_subject else []
        for key in (*ancestors[1:], letter.key) if ancestors else ():
            if (root := root_of(key)) != (top := root_of(ancestors[0])):
                above[root] = top
        if subject:
            by_subject[subject] = letter.key
    found = defaultdict(list)
    for letter in letters:
        found[root_of(letter.key)].append(letter)
    return found


def _parent(letter: Letter, keys: set[str]) -> tuple[str, ...]:
    """Old clients put an address beside the id in In-Reply-To, before it or after it."""
    confirmed = [id for id in letter.answered if id in letter.references or id in keys]
    return tuple(confirmed[-1:] or letter.answered[:1] or letter.references[-1:])
