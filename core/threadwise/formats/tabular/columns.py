"""Guessing what a table's columns hold, from their names and their cells."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from threadwise.formats.dates import is_clock, is_date
from threadwise.formats.options import FIELDS, ColumnsError

# Likeliest first, without case, spaces or punctuation.
_NAMES = {
    "text": """text message body content messagetext messagebody messagecontent posttext postbody
        postcontent postmessage commenttext commentbody fulltext textoriginal textdisplay plaintext
        bodytext selftext utterance comment post msg tweet raw cooked replytext description preview
        contents snippet reply response nachricht beitrag inhalt mensaje
        texto texte contenu mensagem sentence sentencetext""",
    "author": """author authorname username userfullname postauthor commentauthor displayname
        authordisplayname screenname sender sendername from fromname speaker poster postedby
        createdby creator creatorname user nick nickname authorusername authorlogin userlogin
        userdisplayname fullname participant student studentname member person writer commenter who
        name autor auteur verfasser benutzer usuario""",
    "account": """authorid userid senderid speakerid studentid fromid postauthorid participantid
        posterid memberid owneruserid""",
    "time": """timestamp datetime createdat created createdutc createdtime creationdate createddate
        createdon datecreated posttimestamp postedat posted postedon postdate dateposted posttime
        publishedat published sentat sent messagedate commentdate date time ts when datum fecha
        zeit timestampms createat creationtime createddatetime""",
    "id": "id messageid commentid postid msgid utteranceid tweetid replyid postnumber cid",
    "parent": """parents parentid parent parentpostid postparentid parentmessageid parentcommentid
        parentpost replyto replytoid inreplyto inreplytoid replytomessageid replytopostid
        replytopostnumber inreplytostatusid inresponsetotweetid replytomsgid
        repliesto respondsto antwortauf respuestaa réponseà""",
    "stream": """stream streamid threadid discussionid discussion topicid discussiontopicid
        conversationid linkid submissionid ticketid issueid bugid chatid thread conversation
        threadtitle topictitle topic discussiontitle channelid channel channelname room postid""",
    "title": "title threadtitle topictitle discussiontitle discussionname posttitle subject topic",
    "coder": "coder codername codedby annotator rater judge",
    "notice": "notice isnotice",
}
_RANKED = {field: names.split() for field, names in _NAMES.items()}
_KNOWN = frozenset(name for names in _RANKED.values() for name in names)
_AUTHOR_WORDS = re.compile(
    r"(?i)[ _](by|von|par|por)$|(author|user|sender|creator|from)\..*(name|login)$"
)
_NOT_POSTING = re.compile(r"(?i)id$|phone|birth|join|due|delet|expir")
_SAMPLE = 50  # Cells that are looked at.

SURE = 3  # The `header_score` of a row that names the text and one more column that we know.


@lru_cache(maxsize=1000)
def plain(name: str) -> str:
    """A column's name without its case, punctuation and any remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def header_score(row: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How much a row looks like a header: 0 unless it names a text column."""
    names = {plain(cell) for cell in row if len(cell) < 200}
    texts = [plain(chosen["text"])] if chosen.get("text") else _RANKED["text"]
    return 0 if names.isdisjoint(texts) else len(names & _KNOWN) + 1


def guess_columns(
    columns: Mapping[str, list[str]], chosen: Mapping[str, str], where: object
) -> dict[str, str]:
    """Each field's column: the user's choice where there is one. "text" may be missing."""
    if unknown := chosen.keys() - FIELDS.keys():
        raise ColumnsError(f"Columns map to {', '.join(FIELDS)}, not to {min(unknown)!r}.")
    found = {field: column_named(name, columns, where) for field, name in chosen.items() if name}
    by_plain = {plain(name): name for name in reversed(list(columns))}

    def guess(field: str, names: Iterable[str]) -> None:
        free = (name for name in names if name not in found.values() or field == "title")
        if field not in chosen and field not in found and (name := next(free, None)):
            found[field] = name

    def holding(kind: Callable[[str], bool]) -> Iterator[str]:
        samples = ((x, list(islice(filter(None, cells), _SAMPLE))) for x, cells in columns.items())
        return (name for name, cells in samples if cells and all(map(kind, cells)))

    for field, candidates in _RANKED.items():
        if not (field == "account" and "author" in chosen):
            guess(field, (by_plain[name] for name in candidates if name in by_plain))
    guess("author", filter(_AUTHOR_WORDS.search, columns))
    # Without its times, a table that lists the newest first would be read backwards.
    guess("time", (name for name in holding(is_date) if not _NOT_POSTING.search(name)))
    if "hour" not in chosen and "time" not in chosen and found.get("time", "") in holding(is_clock):
        clocks = found.pop("time")
        guess("time", holding(is_date))
        found["hour" if "time" in found else "time"] = clocks
    if "time" in found and found["time"] not in holding(_has_clock):
        guess("hour", holding(is_clock))
    if plain(found.get("parent", "")) == "replytopostnumber" and "id" not in chosen:
        found |= {"id": by_plain["postnumber"]} if "postnumber" in by_plain else {}
    if "author" not in found and "account" in found:
        found["author"] = found.pop("account")
    return found


def sentence_columns(columns: Mapping[str, list[str]], chosen: Mapping[str, str]) -> dict[str, str]:
    """Where each row is a sentence, a column "message" says which one it belongs to."""
    free = {plain(name): name for name in columns if name not in chosen.values()}
    worded = {key: name for key, name in free.items() if any(" " in x for x in columns[name])}
    text = next((worded[x] for x in ("sentence", "sentencetext") if x in worded), None)
    ids = (free[x] for x in ("messageid", "message", "post") if x in free.keys() - worded)
    return {field: name for field, name in {"text": text, "id": next(ids, None)}.items() if name}


def gives_structure(name: str) -> bool:
    """Whether a column of this name orders or links the messages, and says nothing itself."""
    return any(plain(name) in _RANKED[field] for field in ("id", "parent", "stream", "time"))


def column_named(name: str, columns: Collection[str], where: object) -> str:
    """The column that the user means, in whatever letter case."""
    alike = (column for column in columns if plain(column) == plain(name))
    if (column := name if name in columns else next(alike, None)) is None:
        listed = ", ".join(columns)[:500]
        raise ColumnsError(f"{where} has no column {name!r}.", f"Its columns are: {listed}.")
    return column


def _has_clock(cell: str) -> bool:
    return ":" in cell.removesuffix("T00:00:00")
