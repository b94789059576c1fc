"""Who replies to whom. Replies to oneself, and to or from nobody in particular, are not counted."""

from dataclasses import dataclass
from functools import cached_property
from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from threadwise.analysis.corpus import Corpus, how_predicted, scores_in_words
from threadwise.graph import centrality, shapes
from threadwise.text.html import xml_safe

# Betweenness follows every tie once for each source, and is sampled where that would be too many.
TIE_VISITS = 12_000_000
FEWEST_SOURCES = 128
# GEXF has a use of its own for these.
RESERVED_KEYS = {"id", "label", "pid", "start", "end", "spells", "parents", "viz", "slices"}


@dataclass(frozen=True, eq=False)
class PeopleNetwork:
    """The people of a corpus and the replies between them. Each table is worked out once.

    `link_code` is a (scheme, code) pair, to count only the links of that type.
    """

    corpus: Corpus
    link_code: tuple[str, str] | None = None

    @cached_property
    def exchanges(self) -> pd.DataFrame:
        """The counted links, with `author` and `replies_to`. A predicted type is `predicted`."""
        links = self.corpus.chosen_links
        if self.link_code:
            scheme, code = self.link_code
            codes = self.corpus.codes_of(scheme)
            typed = codes[codes["code"] == code].set_index(["row", "parent"])["predicted"]
            links = links.join(typed.rename("guessed"), on=["reply", "parent"], how="inner")
            links["predicted"] |= links.pop("guessed")
        return shapes.exchanges(self.corpus.messages, links)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each author and whom they replied to, with how many of those were predicted."""
        guessed = shapes.pairs(self.exchanges[self.exchanges["predicted"]])
        pairs = shapes.pairs(self.exchanges).merge(
            guessed.rename(columns={"replies": "predicted"}), how="left"
        )
        return pairs.fillna({"predicted": 0}).astype({"predicted": int})

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row a person, those in most replies first.

        `in_degree` and `out_degree` count people, and `degree` those in either. `betweenness`
        follows directed ties, whatever their weight; `pagerank` flows from reply to parent, by
        weight. `reciprocity` is the share of someone's ties, in or out, that go both ways.
        Someone with no tie has no `community`.
        """
        weights, ties = self._weights, self._weights.sign()
        sent, received = weights.sum(axis=1), weights.sum(axis=0)
        out_degree, in_degree = ties.sum(axis=1), ties.sum(axis=0)
        mutual = ties.multiply(ties.T).sum(axis=1)
        guessed = self._matrix("predicted")
        graph = nx.from_scipy_sparse_array(weights, create_using=nx.DiGraph)
        pagerank = nx.pagerank(graph, tol=1e-10, max_iter=1000)
        community = pd.Series(centrality.communities(weights) + 1, dtype="Int64")
        table = pd.DataFrame(
            {
                "author": self._names,
                "messages": self._posted.reindex(self._names, fill_value=0).to_numpy(),
                "replies_sent": sent,
                "replies_received": received,
                "degree": out_degree + in_degree - mutual,
                "out_degree": out_degree,
                "in_degree": in_degree,
                "betweenness": centrality.betweenness(ties, self._sources),
                "pagerank": np.fromiter(pagerank.values(), float),
                "reciprocity": pd.Series(2 * mutual) / (out_degree + in_degree),
                "community": community.where(sent + received > 0),
                "predicted_replies": guessed.sum(axis=0) + guessed.sum(axis=1),
            }
        )
        return table.iloc[np.argsort(-(sent + received), kind="stable")].reset_index(drop=True)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """A row a Louvain community, largest first, with the replies that its people sent."""
        community = self.people.set_index("author")["community"]
        home, away = (self.pairs[end].map(community) for end in ("author", "replies_to"))
        table = self.people.groupby("community").agg(
            most_active=("author", "first"),
            people=("author", "size"),
            messages=("messages", "sum"),
            replies_sent=("replies_sent", "sum"),
        )
        within = self.pairs["replies"].where(home == away, 0).groupby(home).sum()
        return table.assign(replies_within=within.reindex(table.index, fill_value=0)).reset_index()

    @property
    def reciprocity(self) -> float | None:
        """The share of ties that are returned."""
        ties = self._weights.sign()
        return ties.multiply(ties.T).nnz / ties.nnz if ties.nnz else None

    @property
    def modularity(self) -> float | None:
        """Newman's Q of the communities, on replies without their direction."""
        if not (total := self.pairs["replies"].sum()):
            return None
        people = self.people
        ends = (people["replies_sent"] + people["replies_received"]).groupby(people["community"])
        by_chance = ((ends.sum() / (2 * total)) ** 2).sum()
        return float(self.communities["replies_within"].sum() / total - by_chance)

    @property
    def sampling(self) -> str:
        """Says so if betweenness is an estimate, and is otherwise empty."""
        sources, size = len(self._sources), len(self._names)
        if sources == size:
            return ""
        return f"Betweenness is estimated from the paths of {sources:,} of the {size:,} people."

    @property
    def typing(self) -> str:
        """Says which type of link is counted, if only one is, and how far to trust it."""
        if not self.link_code:
            return ""
        scheme, code = self.link_code
        note = f"Only links coded {code}: {how_predicted(self.exchanges, 'link')}."
        if self.corpus.codes_of(scheme).query("code == @code")["predicted"].any():
            scores = self.corpus.accuracy.get(scheme, {}).get(code, (None, None))
            note += f" Precision and recall of that code: {scores_in_words(*scores)}."
        return note

    def groups(self, column: str) -> pd.Series:
        """By author, the value of an imported column that most of their messages have."""
        chosen = self.corpus.chosen_messages
        values = chosen[["author"]].assign(value=self.corpus.column(column))
        return values.value_counts().reset_index("value").groupby("author")["value"].first()

    def graph(self) -> nx.DiGraph:
        """For networkx: people with their measures and imported columns, ties with a `weight`."""
        people = self.people.set_index("author")
        for column in self.corpus.group_columns:
            is_taken = column in people or column in RESERVED_KEYS
            people[f"column_{column}" if is_taken else column] = self.groups(column)
        graph = nx.DiGraph()
        for name, measures in people.to_dict("index").items():
            graph.add_nodes_from([(name, {k: x for k, x in measures.items() if not pd.isna(x)})])
        for author, parent, replies, predicted in self.pairs.itertuples(index=False):
            graph.add_edge(author, parent, weight=replies, predicted=predicted)
        return graph

    def export(self, format: str) -> bytes:
        """`graph` as "graphml" or "gexf", for Gephi. Nodes are numbered, and named by `label`."""
        graph = nx.convert_node_labels_to_integers(self.graph(), label_attribute="label")
        for node in graph.nodes.values():
            items = [
                (xml_safe(k), xml_safe(x) if isinstance(x, str) else x) for k, x in node.items()
            ]
            node.clear()
            node.update(items)
        {"graphml": nx.write_graphml, "gexf": nx.write_gexf}[format](graph, file := BytesIO())
        return file.getvalue()

    @cached_property
    def _posted(self) -> pd.Series:
        chosen = self.corpus.chosen_messages
        return chosen.loc[~chosen["notice"] & (chosen["author"] != ""), "author"].value_counts()

    @cached_property
    def _names(self) -> pd.Index:
        replying = pd.concat([self.pairs["author"], self.pairs["replies_to"]])
        return self._posted.index.union(replying.unique()).sort_values()

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        number = self._names.get_indexer
        return number(self.pairs["author"]), number(self.pairs["replies_to"])

    def _matrix(self, count: str) -> csr_array:
        return csr_array((self.pairs[count], self._ends), shape=(len(self._names),) * 2, dtype=int)

    @cached_property
    def _weights(self) -> csr_array:
        return self._matrix("replies")

    @cached_property
    def _sources(self) -> np.ndarray:
        size = len(self._names)
        affordable = max(FEWEST_SOURCES, TIE_VISITS // max(1, size + len(self.pairs)))
        return np.random.default_rng(0).permutation(size)[:affordable]
