"""The cost of predicting and adapting links, in CPU time."""

import io
import resource
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.common import corpora_folder, corpus, cpu_seconds, tfidf_seconds
from benchmarks.links_adapting import sample
from threadwise import formats, links
from threadwise.domain.stream import Stream
from threadwise.models.prediction import Models, predict_many


def one_stream(logs: list[Stream], size: int) -> Stream:
    messages = [message for log in logs for message in log.messages][:size]
    unlabelled = (replace(m, id=str(n), parents=None, by={}) for n, m in enumerate(messages))
    return Stream("long", tuple(unlabelled))


def file_to_file(path: Path) -> None:
    predicted = predict_many(formats.read(path), Models(), only="links")
    formats.write(predicted, io.BytesIO())


if __name__ == "__main__":
    corpora, model = corpora_folder(__doc__), links.load()
    chat = corpus(corpora, "ubuntu-irc/train")
    streams = [one_stream(chat, size) for size in (10_000, 50_000, 100_000)]
    del chat
    for stream in streams:
        size = len(stream.messages)
        whole = cpu_seconds(partial(model.predict, stream))
        span = cpu_seconds(partial(model.predict, stream, span=range(size - 200, size - 100)))
        ratio = whole / tfidf_seconds([message.text for message in stream.messages])
        print(f"{size:,} messages: {whole:.1f} s, {ratio:.0f} x TF-IDF; 100 of them: {span:.3f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")

    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder) / "chat.jsonl").open("wb") as file:
            formats.write([streams[1]], file)
        yardstick = tfidf_seconds([message.text for message in streams[1].messages])
        del streams, stream
        ratio = cpu_seconds(partial(file_to_file, path)) / yardstick
        print(f"50,000 messages, read, predicted and written: {ratio:.0f} x TF-IDF")

    for name in ("ubuntu-irc/train", "forums/r-lists.train"):
        gold = sample(corpus(corpora, name), 2_000, seed=0)
        for title, base in (("adapting", model), ("from scratch", None)):
            seconds = cpu_seconds(partial(links.fit, "learned", gold, base=base))
            print(f"{title}, 2,000 messages of {name}: {seconds:.1f} s")
