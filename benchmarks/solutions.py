"""Outcomes from raw text, learning them from corrections, and the ranking of answers."""

import random
from collections import Counter
from dataclasses import replace
from statistics import fmean

from benchmarks.common import corpora_folder, corpus
from scripts.solution_models import FOLDS, held_out_lessons, lessons, unlabelled
from threadwise import encoder, sentences
from threadwise.domain.stream import Stream
from threadwise.models.prediction import Models
from threadwise.solutions.card import Outcome
from threadwise.solutions.extract import cards_of
from threadwise.solutions.judge import Judge, shipped_judge
from threadwise.solutions.teaching import Lesson, fit, taught


def share(hits: list[bool]) -> str:
    return f"{fmean(hits or [0]):.1%} ({sum(hits)} of {len(hits)})"


def first_cards(threads: list[Stream], method: str) -> None:
    raw = [
        replace(x, messages=tuple(replace(m, sentences=None) for m in x.messages))
        for x in map(unlabelled, threads)
    ]
    cards = [made[0] for made in cards_of(raw, Models(sentence_method=method))]
    truth = [thread.messages[0].extra["outcome"] for thread in threads]
    pairs = list(zip(cards, truth, strict=True))
    figures = {
        "outcome right": [card.outcome == true for card, true in pairs],
        "always the commonest": [true == Counter(truth).most_common(1)[0][0] for true in truth],
        "open threads recognised": [card.outcome == true for card, true in pairs if true == "open"],
        "Solved that are solved": [true == "solved" for x, true in pairs if x.outcome == "solved"],
        "the same, less the unsure": [
            true == "solved" for x, true in pairs if x.verdict == "Solved"
        ],
        "solved threads recognised": [x.outcome == true for x, true in pairs if true == "solved"],
        "right when sure": [card.outcome == true for card, true in pairs if not card.unsure],
        "right when unsure": [card.outcome == true for card, true in pairs if card.unsure],
    }
    for name, hits in figures.items():
        print(f"  {name}: {share(hits)}")


def learning(all_lessons: list[Lesson], runs: int = 20) -> None:
    """Someone reads half of the cards and sets only the wrong outcomes. The rest are scored."""

    def is_right(judge: Judge, lesson: Lesson) -> bool:
        return judge.outcome(lesson.posts, lesson.ending)[0] is lesson.outcome

    def stricter(lesson: Lesson) -> Lesson:
        returns = any(post.by_asker for post in lesson.posts[1:])
        is_unheard = lesson.outcome is Outcome.ANSWERED and not returns
        return replace(lesson, outcome=Outcome.OPEN) if is_unheard else lesson

    before = shipped_judge()
    desks = {"the codebook": all_lessons, "open until heard": list(map(stricter, all_lessons))}
    for name, desk in desks.items():
        gains = []
        for seed in range(runs):
            shuffled = random.Random(seed).sample(desk, len(desk))
            read, unread = shuffled[::2], shuffled[1::2]
            known = [replace(x, outcome=None) if is_right(before, x) else x for x in read]
            after = taught(before, known + [replace(x, outcome=None) for x in unread])
            gains.append(100 * fmean(is_right(after, x) - is_right(before, x) for x in unread))
        print(f"  {name}: {fmean(gains):+.1f} points, from {min(gains):+.1f} to {max(gains):+.1f}")


def answers(held_out: list[Lesson]) -> None:
    """Few development threads have an accepted answer, so both stages are trained by fold."""
    ranked, first_reply = [], []
    for fold in range(FOLDS):
        judge = fit([x for n, x in enumerate(held_out) if n % FOLDS != fold])
        for x in held_out[fold::FOLDS]:
            if x.accepted:
                ranked.append([y.message for y in judge.answers(x.posts)[:1]] == [x.accepted])
                first_reply.append([y.message.id for y in x.posts[1:2]] == [x.accepted])
    print(f"Accepted answer first: {share(ranked)}; the first reply: {share(first_reply)}")


if __name__ == "__main__":
    folder = corpora_folder(__doc__)
    parts = {name: corpus(folder, f"support-threads/{name}") for name in ("dev", "wider.dev")}
    for method in ("stacked", "encoder") if encoder.is_downloaded() else ("stacked",):
        for name, threads in parts.items():
            print(f"{method}, {name}")
            first_cards(threads, method)
        print(f"{method}, learning from corrections")
        learning(list(lessons(parts["dev"] + parts["wider.dev"], sentences.load(method))))
    training = (corpus(folder, f"support-threads/{name}") for name in ("train", "wider.train"))
    answers(held_out_lessons([thread for part in training for thread in part]))
