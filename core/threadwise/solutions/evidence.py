"""What a conversation shows about how it ended, and about which reply did the work.

Everything comes from labels, links, authors and a few English phrases. A file's own `accepted`
and `outcome` are never read.
"""

import math
import re
from collections.abc import Sequence
from itertools import accumulate

from threadwise.solutions.exchanges import CONFIRMATION, FAILED
from threadwise.solutions.posts import LabelledPost
from threadwise.solutions.terms import terms

Evidence = dict[str, float]

_ASKS_BACK, _SAME_HERE = "CLARIFICATION_REQUEST", "SIMILAR_PROBLEM"
_AT_A_LOSS = re.compile(
    r"\b(bug|reproduce|no idea|not sure|don.t know|same (problem|issue)|look into)", re.I
)
_MENDED = re.compile(r"\b(fixed|merged|resolved)\b", re.IGNORECASE)
_THANKS = re.compile(r"\b(thank|thx|ty\b|cheers|appreciate)", re.IGNORECASE)
_SUCCESS = re.compile(
    r"\b(solved|resolved|fixed|worked|works|working now|now working|did (it|the trick|the job)"
    r"|(figured|sorted) (it|this|that)? ?out|got it|found (it|the|a|my)|perfect|exactly what"
    r"|that was (it|the)|turn(s|ed) out|never ?mind|nvm|(problem|issue|mistake) was|solution)",
    re.IGNORECASE,
)
_SETBACK = re.compile(r"\b(still|but|however|unfortunately|no luck|same)\b|n[o'’]t work", re.I)
_INTENTION = re.compile(
    r"(\bwill|['’]ll|\bgoing to|\bgonna|\blet me) (try|give|check|look|have|take|test|see)", re.I
)


def outcome_evidence(posts: Sequence[LabelledPost]) -> Evidence:
    """Signs of whether a fix stands, and of whether the asker has confirmed it."""
    return {"always": 1, **_help_given(posts), **_askers_reaction(posts)}


def _help_given(posts: Sequence[LabelledPost]) -> Evidence:
    helpers = [post for post in posts[1:] if not post.by_asker]
    last_problem = _last_problem(posts)
    standing = [post for post in helpers if post.position > last_problem]
    size = 1 + sum(len(post.sentences) for post in helpers)
    return {
        "posts": math.log(len(posts)),
        "no helper": not helpers,
        "no steps": not any(post.steps for post in posts),
        "surest step": max(map(_surest_step, helpers), default=0),
        "steps": _steps(helpers),
        "surest standing step": max(map(_surest_step, standing), default=0),
        "standing steps": _steps(standing),
        "share of steps": sum(len(post.steps) for post in helpers) / size,
        "share of questions": sum(len(post.labelled(_ASKS_BACK)) for post in helpers) / size,
        "failed": math.log1p(sum(len(post.labelled(FAILED)) for post in posts)),
        "has code or link": any(x.steps and ("`" in x.words or "://" in x.words) for x in helpers),
        "others have it too": max((post.says(_SAME_HERE) for post in helpers), default=0),
        "helpers are at a loss": any(_AT_A_LOSS.search(post.words) for post in helpers),
        "helpers have mended it": any(_MENDED.search(post.words) for post in helpers),
        "last helper asks": helpers[-1].says(_ASKS_BACK) if helpers else 0,
        "ends with a question": posts[-1].says(_ASKS_BACK),
        "ends with a step": _surest_step(posts[-1]),
        "ends with another problem": posts[-1].says(_SAME_HERE),
    }


def _askers_reaction(posts: Sequence[LabelledPost]) -> Evidence:
    returns = [post for post in posts[1:] if post.by_asker]
    if not returns:
        return {}
    last = returns[-1]
    confirmed = max(post.says(CONFIRMATION) for post in returns)
    return {
        "asker returns": 1,
        "returns": math.log1p(len(returns)),
        "confirmation": confirmed,
        "any confirmation": confirmed > 0,
        "last confirms": last.says(CONFIRMATION),
        "own fix": max(map(_surest_step, returns)),
        "last has own fix": _surest_step(last),
        "words of success": any(_SUCCESS.search(post.words) for post in returns),
        "last has words of success": bool(_SUCCESS.search(last.words)),
        "thanks": any(_THANKS.search(post.words) for post in returns),
        "last thanks": bool(_THANKS.search(last.words)),
        "last has setback": bool(_SETBACK.search(last.words)),
        "last has intention": bool(_INTENTION.search(last.words)),
        "last asks": "?" in last.words,
        "last has problem": bool(last.problem),
        "last's share of problem": len(last.problem) / (1 + len(last.sentences)),
        "last follows up": last.says("PROBLEM_FOLLOWUP"),
        "last's length": math.log1p(len(last.words)) / 3,
        "asker ends it": last is posts[-1],
        "ends with the problem": last is posts[-1] and bool(last.problem),
        "helper has steps": any(post.steps for post in posts if not post.by_asker),
    }


def answer_evidence(posts: Sequence[LabelledPost]) -> list[Evidence]:
    """Signs, for each post after the first, that it is the answer."""
    replies = posts[1:]
    with_steps = [post for post in replies if post.steps]
    helpers = [post for post in replies if not post.by_asker]
    settling = max((post for post in replies if post.by_asker), key=_approval, default=None)
    settled = _approval(settling) if settling else 0.0
    settled_at = settling.position if settling else 0
    before = [post for post in with_steps if post.position < settled_at]
    credited = set(terms(settling.message.text)) if settling else set()
    last_problem = _last_problem(posts)

    approvals = (_approval(post) if post.by_asker else 0.0 for post in replies)
    approved_before = dict(zip(replies, accumulate(approvals, max, initial=0.0), strict=False))

    evidence: list[Evidence] = []
    reaction = None  # The asker's next post.
    for post in reversed(replies):
        size = max(1, len(post.sentences))
        own = {
            "has steps": bool(post.steps),
            "surest step": _surest_step(post),
            "steps": _steps([post]),
            "length": math.log1p(len(post.words)) / 2,
            "share of steps": len(post.steps) / size,
            "share of failed": len(post.labelled(FAILED)) / size,
            "asks back": post.says(_ASKS_BACK),
            "has code or link": "```" in post.words or "://" in post.words,
            "first helper": post in helpers[:1],
            "first with steps": post in with_steps[:1],
            "last with steps": post in with_steps[-1:],
            "after the last problem": post.position >= last_problem,
            "last before approval": settled * (post in before[-1:]),
            "approved already": approved_before[post],
            "after approval": settled * (post.position > settled_at),
        }
        if post.by_asker:
            own |= {
                "by asker": 1,
                "own fix": _surest_step(post),
                "own success": bool(_SUCCESS.search(post.words)),
                "own problem": bool(post.problem),
                "own thanks": bool(_THANKS.search(post.words)),
            }
            reaction = post
        elif reaction and settling:
            credit = settled * (post.position < settled_at)
            own |= {
                "approved next": _approval(reaction),
                "problem next": bool(reaction.problem),
                "approval replies to it": settled * (post.message.id in settling.parents),
                "approval names it": credit * _names(settling, post),
                "approval echoes it": credit and credit * _overlap(post, credited),
            }
        evidence.append(own)
    return evidence[::-1]


def _last_problem(posts: Sequence[LabelledPost]) -> int:
    return max((post.position for post in posts if post.by_asker and post.problem), default=0)


def _steps(posts: Sequence[LabelledPost]) -> float:
    return math.log1p(sum(step.confidence for post in posts for step in post.steps))


def _surest_step(post: LabelledPost) -> float:
    return max((step.confidence for step in post.steps), default=0.0)


def _approval(post: LabelledPost) -> float:
    """From 0 to 1: how plainly a post of the asker's says that all is well."""
    cues = bool(_THANKS.search(post.words)) + bool(_SUCCESS.search(post.words))
    return (2 * post.says(CONFIRMATION) + cues) / 4


def _overlap(post: LabelledPost, others: set[str]) -> float:
    """The cosine of two sets of terms, tripled to be on a par with the other evidence."""
    own = set(terms(post.words))
    return 3 * len(own & others) / math.sqrt(1 + len(own) * len(others))


def _names(post: LabelledPost, other: LabelledPost) -> bool:
    name = (other.message.author or "").casefold()
    return len(name) > 2 and name in post.words.casefold()
