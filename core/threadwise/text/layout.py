"""Which lines of a message are quoted, a signature, or code."""

import re
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Literal

from threadwise.text.mail_headers import WROTE_WORDS, mail_opening

Kind = Literal["quote", "signature", "code"]
Kinds = list[Kind | None]

LINE_LIMIT = 300  # Patterns see no more of a line than this, which keeps time linear.
SIGNATURE_LINES = 15

FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,4}(?=\w*$)|\[code\]|\[quote(?=[]=]))", re.I)
CHAT_BLOCK = re.compile(r"```.*?```", re.DOTALL)
LINE = re.compile(r".*\n|.+")
LINE_END = re.compile(r"\s*$", re.MULTILINE)
CLOSING_TAGS = {"[code]": "[/code]", "[quote": "[/quote]"}
WROTE = re.compile(
    rf"\b({WROTE_WORDS})\b.*:$"
    r"|(写道|寫道|書きました|작성) ?[:：]$|^(?=.*\w@\w).*(:|writes\.*)$|^Quoting .*:$"
)
ATTRIBUTION_START = re.compile(
    r"(On|Am|Le|El|Em|Il|Op|Den|Dne|W dniu) .*\d|In (article )?<|.*\d:\d\d.* <$"
)
WROTE_ON = re.compile(r"@\S+>:? (\w+ ){1,3}.{0,40}\d:\d\d.{0,20}:$|@\S+> [\w ]{4,12} ?:$")
QUOTE_MARKS = (">", "|>")
POSSIBLE_MARK = re.compile(r"[>|:]|\w{1,10}>")
ANSWERED_INSIDE = re.compile(
    r"(?i)\b(answers?|comments?|repl(y|ies)|responses?|see)\b.{0,20}\bin-?line\b"
    r"|\b(answers|comments|replies|responses) (are )?(below|in (red|blue|bold))"
)
RULE = re.compile(r"[-_]{20,}$")
DEVICE = "(iPhon|iPad|Android|Samsung|Galaxy|BlackBerry|Huawei|Proton ?Mail)"
FOOTER = re.compile(
    r"\[\[alternative \w+ version deleted]]$"
    r"|(Sent from (my|Mail for|Outlook|Yahoo Mail)|(Verstuurd|Verzonden) (vanaf|vanuit) mijn"
    r"|Envoyé (de|depuis) mon|Enviado (desde|de|do) (mi|meu)|Skickat från min|Sendt fra min"
    r"|Wysłane z|Inviato da(?= (il mio |iP))|Отправлено (с|из))[\w -]{1,30}\.?$"
    rf"|(Sent (from|via|with)|Gesendet (von|mit)|Lähetetty|Odesláno z|Trimis de pe|Dikirim dari"
    rf"|Надіслано з|Εστάλη από|Στάλθηκε από)( \w+,?){{0,2}} {DEVICE}[\w -]{{0,25}}\.?$"
    rf"|(\w+ )?{DEVICE}\S{{0,10}} (gönderildi|보냄|küldve)$"
    r"|Von meinem [\w /.-]{1,40} gesendet\.?$|(发自我的|從我的)\s?\w{1,20}$|\w{1,12}から送信$"
    r"|(\w+ ){0,2}Outlook (for|für|pour|para|per|voor) (iOS|Android|Mac)( \w+)?\s?([<(]\S+)?$"
)
SIGNATURE_MARK = re.compile(r"(\*{0,2})--\s?\1$")
LIST_FOOTER = re.compile(r"\S+ mailing list( --.*)?$")
CODE_START = re.compile(
    r"\$ |#include|Traceback \(|File \".*line \d|at [\w.$]+\(|\[\d+,?] |</?\w+[ >/]"
    r"|[\w.$\[\]]+ ?[-+]?= ?\S|(def|class|for|if|while) .*[)\]]:$"
)
CALL = re.compile(r"\((?<=\w\().*[),]$")
TRACE = re.compile(
    r"Exception in thread |Caused by: [\w$]+\.|\.\.\. \d+ (more|common frames)"
    r"|([\w$]+\.)+\w*(Exception|Error)(:|$)"
    r"|at (async )?\S+ \((\S+:\d+:\d+|index \d+|<anonymous>)\)$|at \S+:\d+:\d+$"  # JavaScript
    r"|panic: |goroutine \d+ \[|\w+(\.\w+)+\(\)$"  # Go
)
LAST_OF_TRACE = re.compile(r"[\w.]*(Error|Exception):")
PROSE = re.compile(r"(?<!\S)(?:[A-Za-z][a-z']*,? ){5}")
COMMENT_OR_STRING = re.compile(r"(#|//).*|\"[^\"]*\"")


@dataclass(frozen=True, slots=True)
class Region:
    """A stretch of text that is not the writer's prose, in code points."""

    kind: Kind
    start: int
    end: int


def regions(text: str) -> tuple[Region, ...]:
    """The quotes, signatures and code blocks of a text, in order and never overlapping.

    A quote includes the line that introduces it. A text of one line has no regions.
    """
    if "\n" not in text:
        return ()
    raw = _lines(text)
    lines = [line.strip()[:LINE_LIMIT] for line in raw]
    kinds: Kinds = [None] * len(lines)
    for mark in (_mark_fences, _mark_quotes, _mark_original, _mark_signatures):
        mark(lines, kinds)
    _mark_code(raw, lines, kinds)

    starts = [0, *accumulate(map(len, raw))]
    found = []
    for kind, run in groupby((n for n, line in enumerate(lines) if line), key=kinds.__getitem__):
        if kind:
            numbers = list(run)
            end = starts[numbers[-1]] + len(raw[numbers[-1]].rstrip())
            found.append(Region(kind, starts[numbers[0]], end))
    return tuple(found)


def looks_like_code(line: str) -> bool:
    """Whether one line reads as source code, a command or a stack trace."""
    line = line.strip()[:LINE_LIMIT]
    has_marks = (
        line.endswith((";", "{", "}"))
        or "<-" in line
        or CODE_START.match(line)
        or CALL.search(line)
    )
    is_code = has_marks and not PROSE.search(COMMENT_OR_STRING.sub("", line))
    return bool(is_code or TRACE.match(line))


def _lines(text: str) -> list[str]:
    """With their line breaks. Chats open and close a block of code in the middle of a line."""
    cuts = [0]
    if text.count("```") % 2 == 0 and "````" not in text:
        for block in CHAT_BLOCK.finditer(text):
            if "\n" in block[0]:
                before = text[text.rfind("\n", 0, block.start()) + 1 : block.start()].strip()
                if not before.startswith(QUOTE_MARKS):
                    cuts += [block.start()] if before else []
                    cuts += [] if LINE_END.match(text, block.end()) else [block.end()]
    return [line for part in pairwise([*cuts, len(text)]) for line in LINE.findall(text, *part)]


def _mark_fences(lines: list[str], kinds: Kinds) -> None:
    """Markdown fences and BBCode blocks. One that is never closed is ordinary text."""
    opened, closing = 0, ""
    for n, line in enumerate(lines):
        if not closing and line.startswith(("`", "~", "[")) and (fence := FENCE.match(line)):
            opened, closing = n, CLOSING_TAGS.get(fence[1].lower(), fence[1])
            line = line[fence.end() :]
        if closing and line.lower().endswith(closing):
            kind: Kind = "quote" if closing == "[/quote]" else "code"
            kinds[opened : n + 1] = [kind] * (n + 1 - opened)
            closing = ""


def _mark_quotes(lines: list[str], kinds: Kinds) -> None:
    """Lines that start with ">", or with the mark that follows a "... wrote:" line."""
    marks: tuple[str, ...] = QUOTE_MARKS
    attributed = False
    filled = [n for n, line in enumerate(lines) if line and not kinds[n]]
    for before, n in zip([None, *filled], filled, strict=False):
        line = lines[n]
        mark = POSSIBLE_MARK.match(line)
        if mark and before is not None and not kinds[before]:
            introduction = _attribution(lines, before)
            for number in introduction:
                kinds[number] = kinds[number] or "quote"
                attributed, marks = True, (*QUOTE_MARKS, mark[0])
        if line.startswith(marks):
            follows_quote = before is not None and kinds[before] == "quote"
            is_prompt = line.startswith("> ") and looks_like_code(line[2:])
            kinds[n] = "code" if is_prompt and not (attributed or follows_quote) else "quote"


def _attribution(lines: list[str], last: int) -> range:
    """The lines of the "On Monday, Ann wrote:" that ends at `last`; mailers may wrap it."""
    if last and ATTRIBUTION_START.match(lines[last - 1]) and lines[last].endswith(":"):
        return range(last - 1, last + 1)
    if last and "@" in lines[last - 1] and WROTE_ON.search(" ".join(lines[last - 1 : last + 1])):
        return range(last - 1, last + 1)
    return range(last, last + 1) if WROTE.search(lines[last]) else range(0)


def _mark_original(lines: list[str], kinds: Kinds) -> None:
    """The earlier mail under a top-posted reply, which has headers but no quote marks."""
    own: list[str] = []
    n = 0
    while n < len(lines):
        may_open = not kinds[n] and (":" in lines[n] or "：" in lines[n] or lines[n][:2] == "--")
        opening = mail_opening(lines, n) if may_open else None
        if opening is None:
            own += [lines[n]] if lines[n] and not kinds[n] else []
            n += 1
            continue
        start, n = (n - 1 if n and RULE.match(lines[n - 1]) else n), opening.end
        body = next((lines[k] for k in range(n, len(lines)) if lines[k]), "")
        # The reply may be below or inside instead, and then only the headers go.
        is_inside = (
            not own or body.startswith(QUOTE_MARKS) or any(map(ANSWERED_INSIDE.search, own[:20]))
        )
        is_introduced = bool(own) and own[-1].endswith(":")
        is_pasted = not opening.is_sure and (is_introduced or not opening.has_subject)
        n = n if is_inside or is_pasted else len(lines)
        kinds[start:n] = ["quote"] * (n - start)


def _mark_signatures(lines: list[str], kinds: Kinds) -> None:
    """A short closing block under "--", a list's footer, and what mail programs append."""
    end = len(lines)
    for n in reversed(range(len(lines))):
        if kinds[n]:
            end = n if kinds[n] == "quote" else end
        elif not lines[n]:
            continue
        elif FOOTER.match(lines[n]):
            kinds[n] = "signature"
        elif n and lines[n][0] in "*-_" and _is_signature(lines, kinds, n, end):
            kinds[n:end] = ["signature"] * (end - n)
            end = n


def _is_signature(lines: list[str], kinds: Kinds, start: int, end: int) -> bool:
    if end - start > 2 * SIGNATURE_LINES:
        return False
    block = lines[start:end]
    is_footer = RULE.match(block[0]) and any(map(LIST_FOOTER.match, block[1:3]))
    opens = bool(SIGNATURE_MARK.match(block[0]) or is_footer)
    return opens and "code" not in kinds[start:end] and sum(map(bool, block)) <= SIGNATURE_LINES


def _mark_code(raw: list[str], lines: list[str], kinds: Kinds) -> None:
    """Unfenced code: lines that look like it, and the indented lines and comments among them."""
    for n, line in enumerate(lines):
        if line and not kinds[n]:
            continues = n > 0 and kinds[n - 1] == "code" and not _has_fence(lines[n - 1])
            is_inside = continues and (raw[n][0] in " \t" or line.startswith(("#", "//", ")")))
            is_inside = is_inside or (continues and bool(LAST_OF_TRACE.match(line)))
            is_wrapped_prose = n > 0 and not kinds[n - 1] and _breaks_off(lines[n - 1])
            if is_inside or (looks_like_code(line) and not is_wrapped_prose):
                kinds[n] = "code"
                above = lines[n - 1] if n and not kinds[n - 1] else ""
                if above.startswith(("# ", "//")) or (
                    LAST_OF_TRACE.match(above) and line.startswith("at ")
                ):
                    kinds[n - 1] = "code"


def _has_fence(line: str) -> bool:
    return bool(FENCE.match(line)) or line.endswith("```")


def _breaks_off(line: str) -> bool:
    return len(line) > 50 and line[-1].isalpha() and bool(PROSE.search(line))
