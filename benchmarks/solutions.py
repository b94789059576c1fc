"""Outcome accuracy, and how often the top-ranked answer is the one that forum users accepted."""

from collections import Counter
from statistics import fmean

from benchmarks.common import corpora_folder, corpus
from scripts.solution_models import FOLDS, example, held_out_examples
from threadwise.domain.stream import Stream
from threadwise.models.prediction import shipped_models
from threadwise.solutions.judge import fit, shipped_judge


def outcomes(dev: list[Stream]) -> None:
    examples = [example(thread, shipped_models().sentences) for thread in dev]
    pairs = Counter((x.outcome, shipped_judge().outcome(x.posts)) for x in examples)
    accuracy = sum(count for (true, given), count in pairs.items() if true is given) / len(dev)
    [(commonest, count)] = Counter(x.outcome for x in examples).most_common(1)
    majority = count / len(dev)
    print(f"Outcome, {len(dev)} dev threads: {accuracy:.1%}; always {commonest} {majority:.1%}")
    for (true, given), count in sorted(pairs.items()):
        print(f"  {true} judged {given}: {count}")


def answers(threads: list[Stream]) -> None:
    """The shipped models have seen most of these threads, so both stages are trained by fold."""
    examples = held_out_examples(threads)
    judges = [fit(x for n, x in enumerate(examples) if n % FOLDS != f) for f in range(FOLDS)]
    ranked, first_reply, first_helper = [], [], []
    for n, (thread, (posts, _, accepted)) in enumerate(zip(threads, examples, strict=True)):
        if thread.id.startswith("urho3d") and accepted:
            opener, *replies = thread.messages
            helpers = [reply.id for reply in replies if reply.author != opener.author]
            ranked.append([x.message for x in judges[n % FOLDS].answers(posts)[:1]] == [accepted])
            first_reply.append(replies[0].id == accepted)
            first_helper.append(helpers[:1] == [accepted])
    print(
        f"Accepted answer first, {len(ranked)} Urho3D threads: {fmean(ranked):.1%}; first reply "
        f"{fmean(first_reply):.1%}; first reply by someone else {fmean(first_helper):.1%}"
    )


if __name__ == "__main__":
    folder = corpora_folder(__doc__)
    train, dev = (corpus(folder, f"support-threads/{part}") for part in ("train", "dev"))
    outcomes(dev)
    answers(train + dev)
