"""What adapting gains on another codebook (`brc`, five folds by thread), and what it costs."""

from collections.abc import Sequence

from benchmarks.common import corpora_folder, cpu_seconds
from benchmarks.sentences import Pairs, answers, bug_reports, f1, scored, shown
from scripts.sentence_examples import linked
from threadwise import sentences
from threadwise.domain.stream import Stream

FOLDS = 5


def report(method: str, is_adapted: bool, brc: Sequence[Stream], dev: Sequence[Stream]) -> None:
    base = sentences.load(method) if is_adapted else None
    pairs: Pairs = []
    for fold in range(FOLDS):
        given = [stream for n, stream in enumerate(brc) if n % FOLDS != fold]
        pairs += answers(sentences.fit(method, given, base=base), brc[fold::FOLDS])
    # The second run finds its vectors cached, as a retrain does.
    seconds = cpu_seconds(lambda: sentences.fit(method, dev, base=base), repeats=2)
    name = f"{method}, {'adapted' if is_adapted else 'from scratch'}"
    print(f"{name:24}{shown(f1(scored(pairs)))}   {seconds:.1f} s of CPU to fit dev", flush=True)


def main() -> None:
    corpora = corpora_folder(__doc__)
    brc, dev = bug_reports(corpora), linked(corpora, "dev")
    for method in ("encoder", "stacked"):
        for is_adapted in (True, False):
            report(method, is_adapted, brc, dev)


if __name__ == "__main__":
    main()
