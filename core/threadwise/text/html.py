"""HTML to plain text, with quotes as `>` lines and code in backticks."""

import re
from typing import Any

_DECORATIVE_LINK = re.compile(r"mention|hashtag|lightbox|anchor|onebox")
# Discourse adds a header to each quote, and a file name and size to each picture.
_NOT_WRITTEN = (
    "//script | //style | //title | //aside/div[@class='title']"
    " | //a[@class='lightbox']//*[@class='meta']"
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_safe(text: str) -> str:
    """Without the control characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def unescaped(text: str) -> str:
    """Undo the three escapes that Slack and Reddit put in plain text."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def quoted(text: str) -> str:
    """Somebody else's words, marked so that they are not taken for the writer's."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n")) if text else ""


def html_to_text(html: str) -> str:
    import lxml.html

    source = xml_safe(re.sub(r"^\s*<\?xml[^>]*>", "", html))
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.document_fromstring(f"<html><body>{source}</body></html>", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise RecursionError  # The parser gave up without raising, and the rest would be lost.
    for element in root.xpath(_NOT_WRITTEN):
        element.drop_tree()
    # Innermost first, so that a quote holds its code and its own quotes already as text.
    for element in reversed(list(root.iter("a", "img", "code", "pre", "blockquote"))):
        _rewrite(element)
    return _rendered(root)


def _rewrite(element: Any) -> None:
    text = xml_safe(element.text_content())
    if element.tag == "blockquote":
        element.tag = "div"
        _replace(element, "pre", f"{quoted(_rendered(element))}\n\n")
    elif element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.tail = f"\n{line_break.tail or ''}"
        code = xml_safe(element.text_content()).strip("\n")
        _replace(element, "pre", f"```\n{code}\n```")
    elif element.tag == "code" and element.getparent().tag != "pre":
        _replace(element, "span", f"`{text}`")
    elif element.tag == "img":
        emoji = "emoji" in element.get("class", "")
        _replace(element, "span", xml_safe(element.get("alt", "")) if emoji else "[image]")
    elif element.tag == "a" and (address := element.get("href", "")).startswith("http"):
        shown = text.strip().rstrip(".…") in address
        if not shown and not _DECORATIVE_LINK.search(element.get("class", "")):
            element.tail = xml_safe(f" ({address}){element.tail or ''}")


def _replace(element: Any, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _rendered(element: Any) -> str:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_engine import Inscriptis
    from inscriptis.model.config import ParserConfig

    text = Inscriptis(element, ParserConfig(css=CSS_PROFILES["strict"])).get_text()
    lines = (line.rstrip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
