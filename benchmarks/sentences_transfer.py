"""How the stacked labeller does on a source that it has never seen, before and after adapting."""

from collections.abc import Sequence

import numpy as np

from benchmarks.common import corpora_folder, cpu_seconds
from benchmarks.sentences import Pairs, answers, f1, linked, shown
from scripts.sentence_models import small_talk
from threadwise import sentences
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Stream

SOURCES = ("r-help", "slicer", "ubuntu-irc", "urho3d", "usenet")
THREADS_TO_ADAPT_ON = 40
FOLDS = 5


def report_sources(train: Sequence[Stream], dev: Sequence[Stream]) -> None:
    print("Source left out: all its threads; then all but 40, before and after adapting on the 40")
    table = []
    for source in SOURCES:
        others = [stream for stream in train if not stream.id.startswith(source)]
        own = [stream for stream in (*train, *dev) if stream.id.startswith(source)]
        given, rest = own[:THREADS_TO_ADAPT_ON], own[THREADS_TO_ADAPT_ON:]
        base = sentences.fit("stacked", [*others, *small_talk(others)], labels=RICH)
        adapted = sentences.fit("stacked", given, base=base)
        table.append([f1(answers(*run)) for run in ((base, own), (base, rest), (adapted, rest))])
        print(f"{source:12}", *map(shown, table[-1]), sep="   ", flush=True)
    print(f"{'mean':12}", *map(shown, np.mean(table, axis=0)), sep="   ")


def report_folds(brc: Sequence[Stream]) -> None:
    for name, base in (("adapted", sentences.load()), ("from scratch", None)):
        pairs: Pairs = []
        for fold in range(FOLDS):
            given = [stream for n, stream in enumerate(brc) if n % FOLDS != fold]
            pairs += answers(sentences.fit("stacked", given, base=base), brc[fold::FOLDS])
        print(f"brc, five folds by thread, {name}: {shown(f1(pairs))}", flush=True)


def report_time(dev: Sequence[Stream]) -> None:
    adapting = cpu_seconds(lambda: sentences.fit("stacked", dev, base=sentences.load()))
    scratch = cpu_seconds(lambda: sentences.fit("stacked", dev))
    print(f"CPU time on dev's sentences: adapting {adapting:.1f} s, from scratch {scratch:.1f} s")


def main() -> None:
    corpora = corpora_folder(__doc__)
    dev = linked(corpora, "support-threads/dev")
    report_sources(linked(corpora, "support-threads/train"), dev)
    report_folds(linked(corpora, "bug-reports/brc"))
    report_time(dev)


if __name__ == "__main__":
    main()
