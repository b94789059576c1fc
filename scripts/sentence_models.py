"""Rebuild the shipped sentence models. Build the link model first: these learn from its links."""

from pathlib import Path

from threadwise import formats, sentences
from threadwise.labels import RICH
from threadwise.prediction import predict_many, shipped_models


def build(corpora: Path) -> None:
    threads = formats.read(corpora / "support-threads/train.jsonl.gz")
    linked = list(predict_many(threads, shipped_models(), only="links"))
    sentences.fit("stacked", linked, labels=RICH).save(sentences.SHIPPED)
    for method in ("paper", sentences.PHRASE_METHOD):
        sentences.fit(method, linked).save(sentences.SHIPPED)
