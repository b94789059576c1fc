"""The table of methods. Commands and pages offer whatever it lists."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, cast

from threadwise.errors import InputError
from threadwise.models.interface import MethodModule, Model

Family = Literal["links", "sentences", "codes"]

_LINKS, _SENTENCES, _CODES = "threadwise.links", "threadwise.sentences", "threadwise.codes"


@dataclass(frozen=True)
class Method:
    family: Family
    name: str
    title: str  # In the user's words.
    module: str  # Imported on first use, so that commands start quickly.
    learns: Literal["by adapting", "afresh", "nothing"] = "afresh"
    baseline: bool = False  # Every new model is scored beside it.
    phrases: bool = False  # It labels phrases, not sentences.
    needs_encoder: bool = False

    @property
    def code(self) -> MethodModule:
        return cast(MethodModule, import_module(self.module))

    @property
    def is_ready(self) -> bool:
        return not self.needs_encoder or import_module("threadwise.encoder").is_downloaded()

    def encoder_of(self, model: Model) -> str:
        """The name of the encoder that one of its models cannot run without, if any."""
        own = getattr(model, "encoder", None) if self.family == "codes" else None
        return import_module("threadwise.encoder").STOCK if self.needs_encoder else own or ""

    def load(self, folder: Path | None = None) -> Model:
        """The model saved in `folder`, or else the shipped one."""
        return self.code.load(self.name, folder)


# A family's default is its first method that is ready.
METHODS = [
    Method("links", "learned", "Learned from words, people and time", _LINKS, "by adapting"),
    Method("links", "text-only", "Learned from words alone", _LINKS, "by adapting"),
    Method("links", "previous", "Rule: the previous message", _LINKS, baseline=True),
    Method("links", "similarity", "Wang: any similar message", _LINKS),
    Method("links", "fixed-window", "Wang: similar, in a fixed window", _LINKS),
    Method("links", "dynamic-window", "Wang: similar, in a growing window", _LINKS),
    Method("links", "time-distance", "Wang: similar and near", _LINKS, baseline=True),
    Method("sentences", "encoder", "Most accurate", _SENTENCES, "by adapting", needs_encoder=True),
    Method("sentences", "stacked", "Small and fast", _SENTENCES, "by adapting"),
    Method("sentences", "paper", "Raghavan's CRF", _SENTENCES),
    Method("sentences", "paper-phrases", "Raghavan's CRF, on phrases", _SENTENCES, phrases=True),
    Method("sentences", "first-post", "Rule: the first post asks", _SENTENCES, "nothing", True),
    Method("sentences", "opener", "Rule: whoever opened asks", _SENTENCES, "nothing", True),
    Method("codes", "learned", "Learned from words and, with the encoder, meaning", _CODES),
    Method("codes", "words", "Learned from words alone", _CODES),
]


def methods_of(family: Family) -> list[Method]:
    """The methods that can run on this computer, the default first."""
    return [method for method in METHODS if method.family == family and method.is_ready]


def trainable(family: Family) -> list[Method]:
    return [x for x in methods_of(family) if x.learns != "nothing" and not x.phrases]


def find_method(family: Family, name: str = "") -> Method:
    """The method of that name, or else the default."""
    if not name:
        return methods_of(family)[0]
    known = {method.name: method for method in METHODS if method.family == family}
    if name not in known:
        raise InputError(
            f"There is no {family.removesuffix('s')} method {name!r}. "
            f"Choose from: {', '.join(known)}."
        )
    return known[name]


def method_title(family: Family, name: str) -> str:
    """What pages call a method. Any other name, such as a version's, stays as it is."""
    return next((x.title for x in METHODS if (x.family, x.name) == (family, name)), name)
