import json

from threadwise import formats
from threadwise.domain.layers import Layer, links_in


def test_every_sample_gives_its_manifests_counts(shared):
    for sample in json.loads((shared / "formats/manifest.json").read_text(encoding="utf-8")):
        order = "month-first" if "cannot be told" in sample["notes"] else None
        path = shared / "formats" / sample["path"]
        streams = list(formats.read(path, formats.ReadOptions(date_order=order, private=True)))
        everything = [message for stream in streams for message in stream.messages]
        messages = [message for message in everything if not message.notice]
        roots = {message.id for message in messages}
        links = sum(len(message.parents or ()) for message in messages)
        threaded = sum(m.extra.get("thread") in roots - {m.id} for m in messages if not m.parents)
        assert {
            "path": sample["path"],
            "messages": len(messages),
            "notices": len(everything) - len(messages),
            "authors": len({message.author for message in messages} - {None}),
            "reply_links": links + threaded,
        }.items() <= sample.items()


def test_the_kummerfeld_files_give_the_corpus_with_each_annotator(corpora):
    [native] = formats.read(corpora / "ubuntu-irc/native")
    dev = next(s for s in formats.read(corpora / "ubuntu-irc/dev.jsonl.gz") if s.id == native.id)
    assert native.links == dev.links
    assert native.annotators == dev.annotators == ["annotator-1", "annotator-2"]
    for name in dev.annotators:
        assert links_in(native, Layer.of(name)) == links_in(dev, Layer.of(name))
