"""A corpus that is small enough to work out on paper."""

from tests.builders import stream_of
from threadwise.domain.item import Answer, Item

ACT = Item("message", scheme="act")


def post(author, *parents, minute=None, act=None, text="Text.", **extra):
    return {
        "author": author,
        "text": text,
        "parents": tuple(map(str, parents)),
        "time": None if minute is None else f"2024-03-01T10:{minute:02}:00Z",
        "codes": {} if act is None else {ACT: Answer(tuple(act.split()))},
        "extra": extra,
    }


def seminar():
    """ann <=> bob (bob twice), cy -> bob; di <=> eve; fay writes alone. Ann also answers herself.

    0 ann <- 1 bob <- 2 ann <- 3 bob <- 5 cy        0 di <- 1 eve <- 2 di        3 fay
                            <- 4 ann
    """
    first = stream_of(
        post("ann", minute=0, act="Ask", role="student", text="Why?"),
        post("bob", 0, minute=3, act="Tell", role="tutor"),
        post("ann", 1, minute=4, act="Ask", role="student", text="And then?"),
        post("bob", 2, minute=9, act="Tell", role="tutor"),
        post("ann", 2, minute=9, act="Thank", role="student"),
        post("cy", 3, minute=12, act="Thank", role="student"),
        id="one",
    )
    second = stream_of(
        post("di", minute=20, act="Ask", role="student", text="How?"),
        post("eve", 0, minute=21, act="Tell", role="tutor"),
        post("di", 1, minute=22, act="Thank", role="student"),
        post("fay", minute=30, act="", text="Anyone?"),
        id="two",
    )
    return [first, second]
