"""The conversations of a corpus: their shapes, their pace, and the questions left unanswered."""

import pandas as pd

from threadwise.analysis.corpus import Corpus
from threadwise.graph import shapes

# The finest of these that gives at most MOST_PERIODS is used. Each has a pandas code and a length.
PERIODS = {
    "minute": ("min", pd.Timedelta(minutes=1)),
    "hour": ("h", pd.Timedelta(hours=1)),
    "day": ("D", pd.Timedelta(days=1)),
    "week": ("W", pd.Timedelta(weeks=1)),
    "month": ("M", pd.Timedelta(days=30)),
    "year": ("Y", pd.Timedelta(days=365)),
}
MOST_PERIODS = 160


def conversation_table(corpus: Corpus) -> pd.DataFrame:
    """A row for each conversation with a chosen message, measured whole, largest first.

    `first_reply_seconds` runs from the first message to the first by someone else, and is missing
    without one, without times, or where the clock runs backwards. The index is the first message's
    row in `corpus.messages`.
    """
    messages = corpus.messages
    table = shapes.shapes(messages)
    table = table[corpus.whole_conversations.chosen[table.index]]
    conversation = messages["conversation"]
    author, opener = messages["author"], messages["author"].array.take(conversation.to_numpy())
    others = (messages["depth"] > 0) & ((author != opener) | (author == ""))
    first_replies = messages.loc[others, ["conversation", "time"]].drop_duplicates("conversation")
    started = messages.loc[table.index, "time"]
    wait = first_replies.set_index("conversation")["time"].reindex(table.index) - started
    guessed = conversation.take(corpus.links.loc[corpus.links["predicted"], "reply"])
    table.insert(0, "stream", messages.loc[table.index, "stream"])
    return table.assign(
        time=started,
        first_reply_seconds=wait.dt.total_seconds().where(lambda seconds: seconds >= 0),
        predicted_links=guessed.value_counts().reindex(table.index, fill_value=0),
    )


def unanswered_table(corpus: Corpus) -> pd.DataFrame:
    """The chosen questions that nobody else replied to. See `graph.shapes.unanswered`."""
    questions = shapes.unanswered(corpus.messages, corpus.links)
    questions = questions[corpus.chosen[questions.index]]
    about = corpus.messages.loc[questions.index]
    questions.insert(0, "stream", about["stream"])
    return questions.assign(time=about["time"], predicted=about["predicted"])


def activity_table(corpus: Corpus) -> pd.DataFrame:
    """Messages, people and new conversations in each period, in UTC. Empty periods have a row.

    The first column is named for the period: minute, hour, day, week, month or year.
    """
    posts = corpus.chosen_messages
    posts = posts.loc[~posts["notice"], ["time", "author", "conversation", "known", "replies"]]
    period = periods(posts["time"])
    opens = (posts["conversation"] == posts.index) & (posts["known"] | (posts["replies"] > 0))
    table = (
        posts.assign(opens=opens, author=posts["author"].replace("", None))
        .groupby(period)
        .agg(
            messages=("opens", "size"),
            people=("author", "nunique"),
            conversations=("opens", "sum"),
        )
    )
    if len(table):
        span = pd.period_range(*table.index[[0, -1]], freq=PERIODS[period.name][0])
        table = table.reindex(span.start_time, fill_value=0)
    return table.reset_index(names=period.name)


def periods(times: pd.Series, most: int = MOST_PERIODS) -> pd.Series:
    """The start of each time's period. The series is named for the period that was chosen."""
    span = times.max() - times.min()
    name = next((name for name, (_, length) in PERIODS.items() if span / length < most), "year")
    return times.dt.to_period(PERIODS[name][0]).dt.start_time.rename(name)


def duration(seconds: float) -> str:
    """In the largest unit of which there is at least one."""
    units = {"d": 86_400, "h": 3_600, "min": 60}
    unit, length = next((unit for unit in units.items() if seconds >= unit[1]), ("s", 1))
    return f"{round(seconds / length, 1):,g} {unit}"
