"""The lines with which mail programs open an earlier mail that they do not mark as a quote."""

import re
from typing import NamedTuple

_LABELS = {
    "from": """from von de da van fra från od от від kimden lähettäjä feladó από מאת من 发件人
        寄件者 差出人 보낸사람""",
    "sent": """sent gesendet envoyé enviado enviadoel enviadoem enviadaem enviada inviato verzonden
        sendt skickat wysłano wysłane odesláno отправлено надіслано gönderildi lähetetty elküldve
        στάλθηκε נשלח 发送时间 寄件日期 送信日時 보낸날짜""",
    "date": "date datum fecha data dato дата tarih 日期 时间 日時 날짜",
    "subject": """subject betreff objet sujet asunto assunto oggetto onderwerp emne ämne temat
        předmět тема konu aihe tárgy θέμα נושא 主题 主旨 件名 제목""",
}
_FIELDS = {label: field for field, labels in _LABELS.items() for label in labels.split()}
_HEADER = re.compile(r"[*_]{0,2}([^\W\d_][\w -]{0,20}?)\s?[*_]{0,2}[:：](?!//)")
_ORIGINAL = re.compile(
    r"(?i)-{2,} ?(original message|ursprüngliche nachricht|message d['’]origine|mensaje original"
    r"|mensagem original|messaggio originale|oorspronkelijk bericht|исходное сообщение|原始邮件"
    r"|forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado)"
)
_DATED_ATTRIBUTION = re.compile(r"On .*\d:\d\d.* wrote:$")
_MOST_LINES = 12


class Opening(NamedTuple):
    end: int  # The line after it.
    is_sure: bool  # A mail program wrote it; other headers may have been pasted in to show them.
    has_subject: bool = False


def mail_opening(lines: list[str], start: int) -> Opening | None:
    """The "Original Message" line or block of headers that starts at this line, if one does."""
    if _DATED_ATTRIBUTION.match(lines[start]):
        return Opening(start + 1, True)
    announced = bool(_ORIGINAL.match(lines[start]))
    if not announced and not _field(lines[start]):
        return None
    end, fields = start + announced, set()
    for n in range(end, min(end + _MOST_LINES, len(lines))):
        if not lines[n] or (
            "subject" in fields and "from" in fields and not _HEADER.match(lines[n])
        ):
            break
        if _HEADER.match(lines[n]):  # Else a list of recipients may have been wrapped.
            end = n + 1
            fields.add(_field(lines[n]))
    is_sure = announced or fields >= {"from", "sent"}
    is_mail = is_sure or fields >= {"from", "date"}
    return Opening(end, is_sure, "subject" in fields) if is_mail else None


def _field(line: str) -> str | None:
    header = _HEADER.match(line)
    return header and _FIELDS.get(header[1].replace(" ", "").lower())
