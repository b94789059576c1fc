"""A link method in one module: every message replies to the one a usual distance before it."""

from collections import Counter
from dataclasses import dataclass

from threadwise.domain.suggestion import LinkSuggestion
from threadwise.links import LinkPredictor
from threadwise.manifest import Manifest, loader, read_model, write_model


@dataclass(frozen=True)
class Usual(LinkPredictor):
    distance: int = 1
    method = "usual"

    def answer(self, queries):
        for query in queries:
            yield [LinkSuggestion((max(n - self.distance, 0),) if n else ()) for n in query.asked]

    def save(self, folder):
        write_model(folder, "links-usual", Manifest({"distance": self.distance}))


def fit(method, streams, **options):
    links = (link for stream in streams for link in stream.links.items())
    return Usual(
        Counter(child - x for child, parents in links for x in parents).most_common()[0][0]
    )


def load(method, folder=None):
    return _read(method, folder) if folder else Usual()


@loader
def _read(method, folder):
    return Usual(**read_model(folder, "links-usual")[0].settings)
