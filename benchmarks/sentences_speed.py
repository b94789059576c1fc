"""Labelling from raw text on one core, beside the bare encoder in PyTorch if that is installed."""

from collections.abc import Sequence
from importlib.util import find_spec

from benchmarks.common import corpora_folder, corpus, cpu_seconds, tfidf_seconds
from threadwise import encoder
from threadwise.domain.stream import Message, Stream
from threadwise.encoder import cache
from threadwise.encoder.installed import folder_of
from threadwise.models.prediction import Models, predict_many
from threadwise.text import with_sentences

PYTORCH_BATCH = 32


def labelling_seconds(method: str, raw: Sequence[Stream]) -> float:
    """Splitting into sentences and predicting links are included; loading the models is not."""
    models = Models(sentence_method=method)
    list(predict_many(raw[:1], models))
    cache.forget()
    return cpu_seconds(lambda: list(predict_many(raw, models)))


def pytorch_seconds(texts: Sequence[str], *, by_length: bool) -> float:
    import torch
    from transformers import BertModel

    torch.set_num_threads(1)
    model = BertModel.from_pretrained(folder_of(encoder.STOCK)).eval()
    rows = [torch.tensor(encoder.load().tokens(text)) for text in texts]
    rows = sorted(rows, key=len) if by_length else rows

    @torch.inference_mode()
    def embed() -> None:
        for start in range(0, len(rows), PYTORCH_BATCH):
            tokens = torch.nn.utils.rnn.pad_sequence(rows[start : start + PYTORCH_BATCH], True)
            model(tokens, tokens != 0)

    return cpu_seconds(embed)


def main() -> None:
    threads = corpus(corpora_folder(__doc__), "support-threads/dev")
    raw = [
        Stream(s.id, tuple(Message(m.id, m.text, m.author, m.time) for m in s.messages), s.title)
        for s in threads
    ]
    messages = (m for stream in raw for m in with_sentences(stream).messages)
    texts = [m.text[span.start : span.end] for m in messages for span in m.sentences or ()]
    rates = {x: len(texts) / labelling_seconds(x, raw) for x in ("encoder", "stacked")}
    rates["a tenth of the threads, encoder"] = (
        sum(len(m.sentences or ()) for s in raw[::10] for m in with_sentences(s).messages)
    ) / labelling_seconds("encoder", raw[::10])
    rates["TF-IDF"] = len(texts) / tfidf_seconds(texts)
    if find_spec("torch"):
        sample = texts[::5]
        rates["PyTorch"] = len(sample) / pytorch_seconds(sample, by_length=False)
        rates["PyTorch, sorted by length"] = len(sample) / pytorch_seconds(sample, by_length=True)
    for name, rate in rates.items():
        print(f"{name:34}{rate:8,.0f} sentences a second")


if __name__ == "__main__":
    main()
