"""The codebook, as the editor shows it."""

import hashlib

import msgspec

from threadwise.domain.codebook import Codebook
from threadwise.domain.scheme import Code, Scheme
from threadwise.web.editor.document import Payload


def scheme_payloads(codebook: Codebook) -> list[Payload]:
    return [_scheme(codebook.task_id(scheme.task), scheme) for scheme in codebook.schemes]


def codebook_stamp(codebook: Codebook) -> str:
    """Changes with anything that the editor shows of the codebook."""
    return hashlib.sha256(msgspec.json.encode(scheme_payloads(codebook))).hexdigest()[:16]


def _scheme(task_id: str, scheme: Scheme) -> Payload:
    shown_as = {id: scheme.code(scheme.show(code.name)).id for id, code in scheme.by_id.items()}
    return {
        "id": task_id,
        "name": scheme.title,
        "unit": scheme.unit,
        "several": scheme.several,
        "codes": [_code(code) for code in scheme.codes if not code.merged_into],
        "aliases": {id: other for id, other in shown_as.items() if id != other},
    }


def _code(code: Code) -> Payload:
    is_shouted = code.collapses_to and code.name.isupper()
    return {
        "id": code.id,
        "name": code.name.replace("_", " ").capitalize() if is_shouted else code.name,
        "key": code.key,
        "colour": code.colour,
        "meaning": code.meaning,
        "retired": code.retired,
        "kind": code.collapses_to or None,
    }
