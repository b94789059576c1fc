"""What a model proposes. A suggestion is never stored as anyone's decision."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Candidate:
    """One possible answer to "what does this message reply to?"."""

    parent: int | None  # A position in the stream; None starts a conversation.
    confidence: float | None  # None where the method gives no probability.
    reason: str = ""


@dataclass(frozen=True, slots=True)
class LinkSuggestion:
    """The proposed parents of one message, and the ranked candidates that they came from."""

    parents: tuple[int, ...]
    candidates: tuple[Candidate, ...] = ()  # Best first.

    @property
    def confidence(self) -> float | None:
        return self.candidates[0].confidence if self.candidates else None


@dataclass(frozen=True, slots=True)
class LabelSuggestion:
    """The proposed label of one sentence or phrase."""

    start: int
    end: int
    label: str
    confidence: float | None


class CodeSuggestion(NamedTuple):
    """The proposed codes of one item of a project's own scheme."""

    codes: tuple[str, ...]
    confidence: float  # That exactly these apply.
