"""How often each code is given, and which code answers which."""

import numpy as np
import pandas as pd

from threadwise.analysis.conversations import periods
from threadwise.analysis.corpus import Corpus

MOST_PERIODS = 40
SIGNIFICANT, TAIL = 1.96, 0.025
FEWEST_EXPECTED = 5  # With fewer, a residual is too far from normal to be read as a test.


def code_table(corpus: Corpus, scheme: str, by: str | None = None) -> pd.DataFrame:
    """A row a code, or for each code in each `group`.

    `by` is "author", "stream", "time" or an imported column. `share` is `count` out of the `items`
    that have an answer, so with several codes an item the shares add up to more than 1.
    `predicted` is the part of the count that is a model's; where there is any, `precision` and
    `recall` are that model's on held-out gold, if it was measured.
    """
    codes = corpus.codes_of(scheme)
    codes = codes[corpus.chosen[codes["row"]]]
    group = _groups(corpus, by).reindex(codes["row"]).set_axis(codes.index) if by else ""
    codes = codes.assign(group=group)
    items = codes.groupby("group")["item"].nunique().rename("items")
    table = (
        codes.groupby(["group", "code"], observed=False)["predicted"]
        .agg(count="size", predicted="sum")
        .reset_index()
        .join(items, on="group")
    )
    table = table.assign(share=table["count"] / table["items"], code=table["code"].astype(str))
    table = table[["group", "code", "count", "items", "share", "predicted"]]
    table = table.join(_accuracy(corpus, scheme, table["code"], table["predicted"]))
    return table if by else table.drop(columns="group")


def transition_table(corpus: Corpus, scheme: str) -> pd.DataFrame:
    """For each pair of codes, the links from a reply with one to a parent with the other.

    A message has the codes of its sentences, or of its own links. Only links with an answer at
    both ends count. Of N such links, with R whose parent has the first code and C whose reply has
    the second, `expected` is RC/N, and `residual` is Haberman's adjusted residual:

        (count - expected) / sqrt(expected (1 - R/N) (1 - C/N))

    Each link counts once in N, so this also holds where a message has several codes. The residual
    is missing where a code is on no link or on all. `versus_chance` is "more", "fewer" or
    missing. `predicted` counts the links that rest on a model, for the link itself or either code.
    """
    codes = corpus.codes_of(scheme)
    names = codes["code"].cat.categories
    links = _between(corpus, codes)

    def having(given: pd.DataFrame, rows: pd.Series) -> np.ndarray:
        has = np.zeros((len(corpus.messages), len(names)), dtype=bool)
        given = given.dropna(subset="code")
        has[given["row"], given["code"].cat.codes] = True
        return has[rows].astype(np.float32)  # Whole numbers stay exact up to 16 million.

    parents, replies = (having(codes, links[end]) for end in ("parent", "reply"))
    decided, sure = codes[~codes["predicted"]], links[~links["predicted"]]
    count = (parents.T @ replies).astype(int)
    by_people = (having(decided, sure["parent"]).T @ having(decided, sure["reply"])).astype(int)
    total = max(1, len(links))
    rows, columns = parents.sum(axis=0, dtype=float)[:, None], replies.sum(axis=0, dtype=float)
    expected = rows * columns / total
    spread = np.sqrt(expected * (1 - rows / total) * (1 - columns / total))
    residual = (count - expected) / np.where(spread, spread, np.nan)
    beyond = (abs(residual) > SIGNIFICANT) & ~_too_few(count, rows, columns, total)
    cells = pd.MultiIndex.from_product([names, names], names=["parent_code", "reply_code"])
    table = pd.DataFrame(
        {
            "count": count.ravel(),
            "expected": expected.ravel(),
            "residual": residual.ravel(),
            "predicted": (count - by_people).ravel(),
        },
        index=cells,
    ).reset_index()
    direction = table["residual"].gt(0).map({True: "more", False: "fewer"})
    table.insert(5, "versus_chance", direction.where(beyond.ravel()))
    for end in ("parent", "reply"):
        accuracy = _accuracy(corpus, scheme, table[f"{end}_code"], table["predicted"])
        table = table.join(accuracy.add_prefix(f"{end}_"))
    return table


def transition_links(corpus: Corpus, scheme: str) -> pd.DataFrame:
    """The N links of `transition_table`, `predicted` where the link or an end's answer is."""
    codes = corpus.codes_of(scheme)
    links, guessed = _between(corpus, codes), codes.loc[codes["predicted"], "row"]
    at_an_end = links["reply"].isin(guessed) | links["parent"].isin(guessed)
    return links.assign(predicted=links["predicted"] | at_an_end)


def _too_few(count: np.ndarray, rows: np.ndarray, columns: np.ndarray, total: int) -> np.ndarray:
    """Which cells expect few links, and do not pass Fisher's exact test either."""
    from scipy.stats import hypergeom  # Slow to load.

    few = rows * columns / total < FEWEST_EXPECTED
    seen, *margins = (x[few] for x in np.broadcast_arrays(count, rows, columns))
    tails = hypergeom.cdf(seen, total, *margins), hypergeom.sf(seen - 1, total, *margins)
    few[few.copy()] = ~(np.minimum(*tails) < TAIL)
    return few


def _between(corpus: Corpus, codes: pd.DataFrame) -> pd.DataFrame:
    links = corpus.chosen_links
    return links[links["reply"].isin(codes["row"]) & links["parent"].isin(codes["row"])]


def _groups(corpus: Corpus, by: str) -> pd.Series:
    if by == "time":
        return periods(corpus.chosen_messages["time"], MOST_PERIODS)
    return (
        corpus.messages[by].replace("", None) if by in ("author", "stream") else corpus.column(by)
    )


def _accuracy(corpus: Corpus, scheme: str, codes: pd.Series, predicted: pd.Series) -> pd.DataFrame:
    known = pd.DataFrame.from_dict(
        corpus.accuracy.get(scheme, {}), "index", float, ["precision", "recall"]
    )
    return known.reindex(codes).set_axis(codes.index).where(predicted > 0, axis=0)
