"""Schemes to start from. A project gets a copy, and changes it as it likes."""

from threadwise.domain.scheme import Code, Scheme

_DIALOGUE_ACTS = Scheme(
    "Dialogue act",
    (
        Code("Question", "q", "Asks for information, an opinion or help."),
        Code("Answer", "a", "Gives what an earlier message asked for."),
        Code("Statement", "s", "Tells something that nobody asked for."),
        Code("Suggestion", "u", "Puts forward something to do or to try."),
        Code("Agreement", "y", "Accepts or backs what was said."),
        Code("Disagreement", "d", "Rejects or doubts what was said."),
        Code("Thanks", "t", "Shows gratitude or praise."),
        Code("Social", "o", "Greets, jokes or takes leave."),
    ),
    "message",
    several=True,
)

_REPLY_STANCE = Scheme(
    "Reply stance",
    (
        Code("Supports", "s", "Takes the parent's side, or adds to its case."),
        Code("Opposes", "o", "Takes a side against the parent."),
        Code("Asks", "q", "Wants the parent to explain or to show evidence."),
        Code("Answers", "a", "Gives what the parent asked for."),
        Code("Comments", "c", "Follows on from the parent without taking a side."),
    ),
    "link",
)

_ARGUMENT_PARTS = Scheme(
    "Argument part",
    (
        Code("Claim", "c", "States a position that others could dispute."),
        Code("Reason", "w", "Says why a claim should hold."),
        Code("Evidence", "e", "Points to data, a source or an experience."),
        Code("Objection", "b", "Speaks against a claim or its support."),
        Code("Other", "x", "Plays no part in an argument."),
    ),
    "sentence",
)

STARTERS = {scheme.name: scheme for scheme in (_DIALOGUE_ACTS, _REPLY_STANCE, _ARGUMENT_PARTS)}
