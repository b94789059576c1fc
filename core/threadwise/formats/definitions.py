"""A codebook as plain data, for the first line of an export and for a project's settings."""

from typing import Any

import msgspec

from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import OWN_SET, LabelSet
from threadwise.domain.scheme import Code, Scheme
from threadwise.errors import InputError

DEFINITIONS_KEY = "threadwise_codebook"


def to_definitions(codebook: Codebook) -> dict[str, Any]:
    """Whatever differs from a new project's codebook."""
    labels = codebook.labels
    own_labels = labels.codes if labels.is_own else labels.aside
    found = {
        "label_set": labels.name != Codebook.labels.name and labels.name,
        "own_labels": list(map(_set_fields, own_labels)),
        "labels_off": not codebook.labels_on,
        "schemes": [
            _set_fields(scheme) | {"codes": list(map(_set_fields, scheme.codes))}
            for scheme in codebook.own
        ],
    }
    return {key: value for key, value in found.items() if value}


def from_definitions(data: Any) -> Codebook:
    try:
        read = msgspec.convert(data, _Definitions)
    except msgspec.ValidationError as error:
        raise InputError(f"The schemes' definitions are not valid: {error}.") from None
    if read.own_labels:
        labels = LabelSet(OWN_SET, read.own_labels).switched(read.label_set)
    else:
        labels = Codebook.labels.switched(read.label_set)
    return Codebook(labels, not read.labels_off, read.schemes)


class _Definitions(msgspec.Struct):
    label_set: str = Codebook.labels.name
    own_labels: tuple[Code, ...] = ()
    labels_off: bool = False
    schemes: tuple[Scheme, ...] = ()


def _set_fields(value: Code | Scheme) -> dict[str, Any]:
    fields = msgspec.to_builtins(value)
    return {name: x for name, x in fields.items() if x and (name, x) != ("id", value.name)}
