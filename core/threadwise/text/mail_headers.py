"""The lines with which mail programs open an earlier mail that they do not mark as a quote."""

import re
from typing import NamedTuple

_LABELS = {
    "from": """from von de da van fra från od от від kimden lähettäjä feladó από מאת من 发件人
        寄件者 差出人 보낸사람 dela dari daripada từ จาก प्रेषक šalje nuo saatja""",
    "sent": """sent gesendet envoyé enviado enviadoel enviadoem enviadaem enviada inviato verzonden
        sendt skickat wysłano wysłane odesláno отправлено надіслано gönderildi lähetetty elküldve
        στάλθηκε נשלח 发送时间 寄件日期 送信日時 보낸날짜""",
    "date": "date datum fecha data dato дата tarih 日期 时间 日時 날짜",
    "subject": """subject betreff objet sujet asunto assunto oggetto onderwerp emne ämne temat
        předmět тема konu aihe tárgy θέμα נושא 主题 主旨 件名 제목""",
}
WROTE_WORDS = (
    "wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|pisze|napsal"
    "|kirjoitti|yazdı|írta|пишет|написал|писал"
)
_FIELDS = {label: field for field, labels in _LABELS.items() for label in labels.split()}
_INDIC = "\u0900-\u0eff"  # With Thai. To a pattern, their vowel signs are no letters.
_HEADER = re.compile(rf"[*_]{{0,2}}([^\W\d_][\w{_INDIC} -]{{0,20}}?)\s?[*_]{{0,2}}[:：](?!//)")
_ORIGINAL = re.compile(
    r"(?i)-{2,} ?(original message|ursprüngliche nachricht|message d['’]origine|mensaje original"
    r"|mensagem original|messaggio originale|oorspronkelijk bericht|исходное сообщение|原始邮件"
    r"|oprindelig meddelelse|opprinnelig melding|ursprungligt meddelande|oryginalna wiadomość"
    r"|forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado)"
    r"|begin forwarded message:$"
)
_DATED_ATTRIBUTION = re.compile(
    r"On .*\d:\d\d.* wrote:$|-{2,} On .*\d:\d\d.* wrote ?-{2,}$"
    r"|(?=.*\b20\d\d)(?=.*\d:\d\d)"
    rf".*(< ?\S+@\S+>[^:]{{0,20}}|\b({WROTE_WORDS})\b[^:]{{0,40}})[:：]$"
)
_OPENS_ATTRIBUTION = re.compile(r".{0,25}\b20\d\d\b.{0,12}\d:\d\d")
_SENDER = re.compile(r"(<|\[mailto:)\S+@")
_DATED = re.compile(r"(?<!\d)(19|20|25)\d\d(?!\d).*\d[:.]\d\d")  # Thai years are in the 2500s.
_MOST_LINES = 12


class Opening(NamedTuple):
    end: int  # The line after it.
    is_sure: bool  # A mail program wrote it; other headers may have been pasted in to show them.
    has_subject: bool = False


def mail_opening(lines: list[str], start: int) -> Opening | None:
    """The "Original Message" line or block of headers that starts at this line, if one does."""
    if lines[start].endswith((":", "：", "-")) and _DATED_ATTRIBUTION.match(lines[start]):
        return Opening(start + 1, True)
    is_wrapped = _OPENS_ATTRIBUTION.match(lines[start]) and lines[start][-1] not in ".?!"
    if is_wrapped and _DATED_ATTRIBUTION.match(" ".join(lines[start : start + 2])):
        return Opening(start + 2, True)
    announced = bool(_ORIGINAL.match(lines[start]))
    if not announced and not _field(lines[start]) and not _is_unlisted_block(lines, start):
        return None
    end = start + announced
    fields: set[str | None] = set()
    for n in range(end, min(end + _MOST_LINES, len(lines))):
        is_header = _HEADER.match(lines[n])
        is_whole = fields >= {"subject", "from"}
        # Text made from HTML has an empty line after each header.
        is_spaced = not is_whole and n + 1 < len(lines) and _HEADER.match(lines[n + 1])
        if not (is_header or (not is_whole if lines[n] else is_spaced)):
            break
        if is_header:  # Else a list of recipients may have been wrapped.
            end = n + 1
            fields.add(_field(lines[n]))
    is_translated = "date" not in fields and _is_unlisted_block(lines, start)
    is_sure = announced or is_translated or fields >= {"from", "sent"}
    is_mail = is_sure or fields >= {"from", "date"}
    return Opening(end, is_sure, "subject" in fields) if is_mail else None


def _is_unlisted_block(lines: list[str], start: int) -> bool:
    """Outlook's four headers in any language: the sender, the time, the recipients, the subject."""
    block = lines[start : start + 4]
    return (
        len(block) == 4
        and all(map(_HEADER.match, block))
        and (bool(_SENDER.search(block[0])) or _field(block[0]) == "from")
        and bool(_DATED.search(block[1]))
    )


def _field(line: str) -> str | None:
    header = _HEADER.match(line)
    return header and _FIELDS.get(header[1].replace(" ", "").lower())
