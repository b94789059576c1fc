"""Leave each forum out of training, then give the model 500 of its messages. Takes some minutes.

To save time, these models are smaller than the shipped one, and see a quarter of the other
forums' threads and a sixteenth of the chat logs.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from benchmarks.common import corpora_folder, corpus
from benchmarks.links import forum_f1, percent
from scripts.link_models import SCHEDULES, train, training_sets
from threadwise import links
from threadwise.domain.stream import Stream
from threadwise.metrics.scores import scored_links

SMALLER = replace(SCHEDULES["learned"], passes=((1, 32), (1, 64)), epochs=3)
SEEDS = (0, 1)


def sample(threads: Sequence[Stream], messages: int, seed: int) -> list[Stream]:
    """Random threads with so many labelled replies in all; the last is cut short."""
    chosen = []
    for thread in Random(seed).sample(threads, len(threads)):
        if labelled := list(scored_links(thread, notices=False))[:messages]:
            chosen.append(replace(thread, messages=thread.messages[: labelled[-1] + 1]))
            messages -= len(labelled)
    return chosen


def report(name: str, base: links.LinkPredictor, pool: list[Stream], dev: list[Stream]) -> None:
    scores = {"previous": forum_f1(links.load("previous"), dev), "left out": forum_f1(base, dev)}
    for title, start in (("adapted", base), ("from scratch", None)):
        models = (links.fit("learned", sample(pool, 500, s), base=start, seed=s) for s in SEEDS)
        each = [forum_f1(model, dev) for model in models]
        scores |= {title: sum(each) / len(each), f"{title}, worst": min(each)}
    print(f"{name}:", ", ".join(f"{title} {percent(f1)}" for title, f1 in scores.items()))


if __name__ == "__main__":
    folder = corpora_folder(__doc__)
    logs, forums = training_sets(folder)
    for forum, own in forums.items():
        others = {name: threads[::4] for name, threads in forums.items() if name != forum}
        model = train("learned", SMALLER, logs[::16], others)
        report(forum, model, own, corpus(folder, f"forums/{forum}.dev"))
