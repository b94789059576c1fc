"""One layer of many streams, as the tables that every analysis reads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from threadwise.domain.scheme import Scheme
from threadwise.errors import InputError, NotFoundError
from threadwise.words import counted

UNKNOWN_CODE = "#8a8f98"
MOST_NAMED = 3  # Of a filter's values.
MOST_GROUPS = 200  # A column with more values than this names messages rather than groups them.


@dataclass(frozen=True, eq=False)
class Corpus:
    """Made by `reading.read_corpus`, and narrowed by `where`.

    `messages` and `links` are as in `graph.shapes`. A message also has its `places`, `stream`,
    `time` (UTC) and whether its parents are `predicted`; a link has `predicted` too. `codes` has a
    row for each code given: the message's `row`, the link's `parent` (or -1), a number for the
    `item`, `scheme`, `code` (missing for "none applies") and `predicted`. `columns` holds the
    file's own columns as text, a row a message.
    """

    layer: str  # In words, such as "Gold".
    messages: pd.DataFrame
    links: pd.DataFrame
    codes: pd.DataFrame
    columns: pd.DataFrame
    chosen: np.ndarray  # For each message, whether it passes the filters.
    schemes: Mapping[str, Scheme]  # By task: "sentences" for the built-in one, else its name.
    # By scheme and code, the model's measured precision and recall.
    accuracy: Mapping[str, Mapping[str, tuple[float | None, float | None]]] = field(
        default_factory=dict
    )
    filters: tuple[str, ...] = ()  # In words, such as "role = tutor".

    def where(
        self,
        *,
        streams: Collection[str] = (),
        authors: Collection[str] = (),
        since: date | None = None,
        until: date | None = None,
        columns: Mapping[str, Collection[str]] | None = None,
    ) -> "Corpus":
        """The same corpus with only these messages chosen. Both dates are included, in UTC.

        A link counts if its reply is chosen, and a conversation if any of its messages is.
        """
        messages, chosen, filters = self.messages, self.chosen, list(self.filters)
        wanted = [(messages["stream"], streams), (messages["author"], authors)]
        wanted += [(self.column(name), values) for name, values in (columns or {}).items()]
        for column, values in wanted:
            if values:
                names = [values] if isinstance(values, str) else list(map(str, values))
                chosen = chosen & column.isin(names).to_numpy()
                rest = len(names) - MOST_NAMED
                listed = " or ".join(names[:MOST_NAMED] + [counted(rest, "other")] * (rest > 0))
                filters.append(f"{column.name} = {listed}")
        day = messages["time"].dt.normalize()
        if since:
            chosen = chosen & (day >= pd.Timestamp(since)).to_numpy()
        if until:
            chosen = chosen & (day <= pd.Timestamp(until)).to_numpy()
        filters += [f"{word} {x}" for word, x in (("since", since), ("until", until)) if x]
        return replace(self, chosen=chosen, filters=tuple(filters))

    @cached_property
    def whole_conversations(self) -> "Corpus":
        """With every message of a conversation chosen, if any of them is."""
        conversations = self.messages["conversation"]
        chosen = conversations.isin(conversations[self.chosen]).to_numpy()
        filters = (*self.filters, "with their whole conversations") if self.filters else ()
        return replace(self, chosen=chosen, filters=filters)

    @cached_property
    def chosen_messages(self) -> pd.DataFrame:
        return self.messages[self.chosen]

    @cached_property
    def chosen_links(self) -> pd.DataFrame:
        return self.links[self.chosen[self.links["reply"]]]

    @cached_property
    def group_columns(self) -> list[str]:
        """The imported columns that sort messages into groups."""
        return [name for name, size in self.columns.nunique().items() if 0 < size <= MOST_GROUPS]

    def column(self, name: str) -> pd.Series:
        if name not in self.columns:
            raise _unknown("column", name, self.group_columns)
        return self.columns[name]

    def scheme(self, task: str | None = None, unit: str | None = None) -> Scheme:
        """The scheme of that name, or without a name the only one that has codes here."""
        schemes = {name: x for name, x in self.schemes.items() if unit in (None, x.unit)}
        if task is None:
            used = [name for name in self.codes["scheme"].unique() if name in schemes]
            if len(choices := used or list(schemes)) != 1:
                offer = f"one of: {', '.join(choices)}" if choices else "one, but there is none"
                raise InputError(f"This needs a scheme. Name {offer}.")
            [task] = choices
        if task not in schemes:
            raise _unknown(f"{unit or ''} scheme".strip(), task, schemes)
        return schemes[task]

    def colours(self, task: str) -> dict[str, str]:
        """By name, in the scheme's order, the codes that are on offer or that have been given."""
        scheme = self.scheme(task)
        given = self._codes_by_scheme[task]["code"].dropna().unique()
        known = {x.name: x.colour for x in scheme.codes if x.offered or x.name in set(given)}
        return known | {name: UNKNOWN_CODE for name in given if name not in known}

    @cached_property
    def _codes_by_scheme(self) -> dict[str, pd.DataFrame]:
        return {task: self.codes[self.codes["scheme"] == task] for task in self.schemes}

    def codes_of(self, task: str) -> pd.DataFrame:
        """The rows of `codes` for one scheme, with its codes as categories."""
        names = pd.Index(list(self.colours(task)), dtype=str)
        codes = self._codes_by_scheme[task]
        return codes.assign(code=pd.Categorical.from_codes(names.get_indexer(codes["code"]), names))

    def basis(self, scheme: str | None = None) -> str:
        """What the links, and a scheme's codes, rest on: whose answers, and how many a model's."""
        messages, links = self.chosen_messages, self.chosen_links
        size = counted(len(messages), "message")
        if len(messages) < len(self.messages):
            size = f"{len(messages):,} of {counted(len(self.messages), 'message')}"
        parts = [f"{size} in {counted(messages['stream'].nunique(), 'stream')}"]
        if unknown := (~messages["known"] & ~messages["notice"]).sum():
            parts[0] += f", {unknown:,} with unknown parents"
        parts.append(how_predicted(links, "link"))
        # To say that there is no link, or no code, is a prediction too.
        if starts := (messages["predicted"] & (messages["depth"] == 0) & ~messages["notice"]).sum():
            parts.append(f"{counted(starts, 'message')} predicted to have no parent")
        if scheme:
            codes = self.codes_of(scheme)
            codes = codes[self.chosen[codes["row"]]]
            parts.append(how_predicted(codes.dropna(subset="code"), "code"))
            if bare := (codes["predicted"] & codes["code"].isna()).sum():
                parts.append(f"{counted(bare, self.scheme(scheme).unit)} predicted to have no code")
        only = f" Filtered by: {'; '.join(self.filters)}." if self.filters else ""
        return f"{self.layer}: {'; '.join(parts)}.{only}"


def how_predicted(rows: pd.DataFrame, noun: str) -> str:
    """Such as "8 links, 2 (25.0%) predicted"."""
    guesses = int(rows["predicted"].sum())
    if not len(rows):
        return f"no {noun}s"
    if guesses in (0, len(rows)):
        return f"{counted(len(rows), noun)}, {'all' if guesses else 'none'} predicted"
    return f"{counted(len(rows), noun)}, {guesses:,} ({guesses / len(rows):.1%}) predicted"


def scores_in_words(precision: float | None, recall: float | None) -> str:
    known = [f"{n} {x:.2f}" for n, x in (("P", precision), ("R", recall)) if not pd.isna(x)]
    return " ".join(known) or "not measured"


def _unknown(kind: str, name: str, known: Collection[str]) -> NotFoundError:
    offer = f"Choose from: {', '.join(known)}." if known else "These streams have none."
    return NotFoundError(f"There is no {kind} {name!r}. {offer}")
