"""Pretrained sentence encoders on ONNX Runtime. Only `download` ever contacts the model hub."""

from threadwise.encoder.cache import cached_in
from threadwise.encoder.downloading import download
from threadwise.encoder.installed import STOCK, WITHOUT_IT, EncoderError, is_downloaded
from threadwise.encoder.model import Encoder, Passage, load

__all__ = [
    "STOCK",
    "WITHOUT_IT",
    "Encoder",
    "EncoderError",
    "Passage",
    "cached_in",
    "download",
    "is_downloaded",
    "load",
]
