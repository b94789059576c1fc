"""The stretches of a discussion that the head consults about each sentence."""

import numpy as np

from threadwise.sentences.batch import NONE, Batch, pick


def surroundings(batch: Batch) -> dict[str, np.ndarray]:
    """For each sentence, the first and one past the last sentence of each stretch.

    Sentences are counted from the start of their discussion. (0, 0) is an absent stretch.
    """
    asker, origin = batch.by_asker, batch.start[batch.first]
    message = np.c_[batch.start, batch.start + batch.size] - origin[:, None]
    turn = batch.turn[batch.start]
    rest_of_turn = np.c_[message[:, 0], message[np.searchsorted(turn, turn, "right") - 1, 1]]

    def first_reply(wanted: np.ndarray) -> np.ndarray:
        replies = np.flatnonzero(wanted & (batch.parent != NONE))
        parents, firsts = np.unique(batch.parent[replies], return_index=True)
        found = np.full(len(wanted), NONE)
        found[parents] = replies[firsts]
        return found

    opens_turn = np.diff(turn, prepend=-1) != 0
    askers_next = batch.following(asker & opens_turn)
    askers_turns = batch.number * (asker & opens_turn)
    askers_last = np.maximum.reduceat(askers_turns, np.unique(batch.first))[batch.discussion]
    stretches = {
        "its message": message,
        "the message replied to": pick(message, batch.parent),
        "the asker's reply": pick(rest_of_turn, first_reply(asker)),
        "a helper's reply": pick(rest_of_turn, first_reply(~asker)),
        "the asker's next turn": pick(rest_of_turn, askers_next),
        "the asker's last turn": pick(rest_of_turn, np.where(askers_next < 0, NONE, askers_last)),
        "the rest of the discussion": np.c_[rest_of_turn[:, 1], message[batch.last, 1]],
    }
    return {name: stretch[batch.message] for name, stretch in stretches.items()}
