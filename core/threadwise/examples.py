"""Made-up streams to try Threadwise on."""

from dataclasses import replace

from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.site import SITE

FOLDER = SITE / "annotations" / "examples"
FILES = ("support.jsonl", "chat.jsonl", "debate.jsonl")


def demo_streams() -> list[Stream]:
    """The examples with two model-labelled label sets, which differ here and there."""
    return [stream for name in FILES for stream in formats.read(FOLDER / name)]


def example_streams() -> list[Stream]:
    """The examples without anyone's decisions."""
    return [
        replace(stream, messages=tuple(replace(message, by={}) for message in stream.messages))
        for stream in demo_streams()
    ]
