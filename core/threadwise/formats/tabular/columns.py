"""Guessing what a table's columns hold, from their names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from threadwise.formats.options import FIELDS, ColumnsError

# Likeliest first, without case, spaces or punctuation.
_NAMES = {
    "text": """text message body content messagetext messagebody messagecontent posttext postbody
        postcontent postmessage commenttext commentbody fulltext textoriginal textdisplay plaintext
        bodytext selftext utterance comment post msg tweet raw cooked replytext description preview
        contents snippet reply response nachricht beitrag inhalt mensaje
        texto texte contenu mensagem""",
    "author": """author authorname username userfullname postauthor commentauthor displayname
        authordisplayname screenname sender sendername from fromname speaker poster postedby
        createdby user nick nickname authorusername authorlogin userlogin userdisplayname fullname
        participant student studentname member person writer commenter who name autor auteur
        verfasser benutzer usuario""",
    "account": """authorid userid senderid speakerid studentid fromid postauthorid participantid
        posterid memberid owneruserid""",
    "time": """timestamp datetime createdat created createdutc createdtime creationdate createddate
        createdon datecreated posttimestamp postedat posted postedon postdate dateposted posttime
        publishedat published sentat sent messagedate commentdate date time ts when datum fecha
        zeit""",
    "clock": "time zeit uhrzeit hora heure",
    "id": "id messageid commentid postid msgid utteranceid tweetid replyid postnumber cid",
    "parent": """parents parentid parent parentpostid postparentid parentmessageid parentcommentid
        parentpost replyto replytoid inreplyto inreplytoid replytomessageid replytopostid
        replytopostnumber inreplytostatusid inresponsetotweetid replytomsgid
        repliesto respondsto antwortauf respuestaa réponseà""",
    "stream": """stream streamid threadid discussionid discussion topicid discussiontopicid
        conversationid linkid submissionid ticketid issueid chatid thread conversation threadtitle
        topictitle topic discussiontitle channelid channel channelname room postid""",
    "title": "title threadtitle topictitle discussiontitle discussionname posttitle subject topic",
    "notice": "notice isnotice",
}
_RANKED = {field: names.split() for field, names in _NAMES.items()}
_KNOWN = frozenset(name for names in _RANKED.values() for name in names)


def plain(name: str) -> str:
    """A column's name without its case, punctuation and any remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def header_score(row: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How much a row looks like a header: 0 unless it names a text column."""
    names = {plain(cell) for cell in row if len(cell) < 200}
    texts = [plain(chosen["text"])] if chosen.get("text") else _RANKED["text"]
    return 0 if names.isdisjoint(texts) else len(names & _KNOWN) + 1


def guess_columns(
    header: Sequence[str], chosen: Mapping[str, str], where: object
) -> dict[str, int]:
    """The position of each field's column: the user's choice where there is one."""
    if unknown := chosen.keys() - FIELDS.keys():
        raise ColumnsError(f"Columns map to {', '.join(FIELDS)}, not to {min(unknown)!r}.")
    names = [plain(name) for name in header]
    listed = ", ".join(name for name in header if name)[:500]
    found = {}
    for field, name in chosen.items():
        if name and name not in header and plain(name) not in names:
            raise ColumnsError(f"{where} has no column {name!r}.", f"Its columns are: {listed}.")
        if name:
            found[field] = header.index(name) if name in header else names.index(plain(name))
    for field, candidates in _RANKED.items():
        positions = (names.index(name) for name in candidates if name in names)
        free = [x for x in positions if x not in found.values() or field == "title"]
        if free and field not in chosen and not (field == "account" and "author" in chosen):
            found[field] = free[0]
    if "parent" in found and names[found["parent"]] == "replytopostnumber" and "id" not in chosen:
        found |= {"id": names.index("postnumber")} if "postnumber" in names else {}
    if "author" not in found and "account" in found:
        found["author"] = found.pop("account")
    if "text" not in found:
        raise ColumnsError(
            f"{where}: no column looks like the messages' text.",
            f"Name it with --text-column. The columns are: {listed}.",
        )
    return found
