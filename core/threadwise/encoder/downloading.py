"""Installing an encoder from the model hub or from a folder: all of it, or nothing."""

import json
import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import msgspec

from threadwise.encoder.installed import (
    CONFIG,
    GRAPH,
    MANIFEST,
    STOCK,
    TOKENIZER,
    WEIGHTS,
    EncoderError,
    Installation,
    folder_of,
    installation,
    source_folder,
)
from threadwise.encoder.model import Encoder, forget_loaded
from threadwise.manifest import checksum
from threadwise.progress import Progress, silent

STOCK_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
STOCK_CHECKSUMS = {
    CONFIG: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}
GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", GRAPH)
POOLING, LENGTH = "1_Pooling/config.json", "sentence_bert_config.json"
LONGEST = 256

Fetch = Callable[[str], Path]
"""Gives the local path of one of the source's files."""


def download(name: str = STOCK, *, source: Path | None = None, progress: Progress = silent) -> Path:
    """Install the encoder of this hub name or folder for this user, and return where it is.

    `source` is a folder with a copy of the hub's files, to use in its place. An encoder that is
    already there and whole is left alone; a damaged one is replaced.
    """
    from filelock import FileLock

    folder = folder_of(name)
    draft = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not _is_intact(name):
                try:
                    shutil.rmtree(draft, ignore_errors=True)
                    draft.mkdir()
                    _install(name, source or source_folder(name), draft, progress)
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)
                    forget_loaded()
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except Exception as error:  # The hub's client and ONNX Runtime share no base class.
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderError(
            f"Could not install the encoder {name}: {reason}."
            " Nothing was changed, and the small models still work."
        ) from error
    return folder


def _is_intact(name: str) -> bool:
    found, folder = installation(name), folder_of(name)
    return bool(found and all(checksum(folder / f) == x for f, x in found.checksums.items()))


def _install(name: str, source: Path | None, draft: Path, progress: Progress) -> None:
    progress(0, f"Fetching {name}")
    offered, fetch = _in_folder(source) if source else _on_hub(name, draft / "hub")
    for file, kept_as in _needed(offered, fetch).items():
        shutil.copyfile(fetch(file), draft / kept_as)
    if name == STOCK:
        for file, expected in STOCK_CHECKSUMS.items():
            if not (draft / file).exists() or checksum(draft / file) != expected:
                raise EncoderError(f"{file} is not the published file, by its checksum")

    def setting(file: str, key: str, default: Any) -> Any:
        settings = json.loads(fetch(file).read_bytes()) if file in offered else {}
        return settings.get(key) or default

    progress(0.8, "Preparing the encoder")
    longest = min(setting(LENGTH, "max_seq_length", LONGEST), LONGEST)
    pools_first_token = setting(POOLING, "pooling_mode_cls_token", False)
    shutil.rmtree(draft / "hub", ignore_errors=True)
    if not (draft / GRAPH).exists():
        from threadwise.encoder.bert import bert_graph

        (draft / GRAPH).write_bytes(bert_graph(draft))
    if name != STOCK:  # Only its weights are needed again, to apply our changes to.
        (draft / WEIGHTS).unlink(missing_ok=True)
    files = sorted(draft.iterdir())
    installed = Installation(
        {file.name: file.stat().st_size for file in files},
        {file.name: checksum(file) for file in files},
        longest,
        pools_first_token,
    )
    Encoder(name, draft / GRAPH, installed)  # It runs once, or fails here.
    (draft / MANIFEST).write_bytes(msgspec.json.encode(installed))


def _needed(offered: Collection[str], fetch: Fetch) -> dict[str, str]:
    """The files to fetch, each with the name that it is kept under."""
    if TOKENIZER not in offered:
        raise EncoderError(f"it has no {TOKENIZER}")
    if CONFIG in offered and WEIGHTS in offered:
        config = json.loads(fetch(CONFIG).read_bytes())
        if (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu"):
            return {file: file for file in (TOKENIZER, CONFIG, WEIGHTS)}
    for graph in GRAPHS:
        if graph in offered:
            return {TOKENIZER: TOKENIZER, graph: GRAPH}
    raise EncoderError(f"it has neither a {GRAPH} nor a BERT model's {WEIGHTS} and {CONFIG}")


def _in_folder(folder: Path) -> tuple[Collection[str], Fetch]:
    if not folder.is_dir():
        raise EncoderError(f"there is no folder {folder}")
    known = (TOKENIZER, CONFIG, WEIGHTS, POOLING, LENGTH, *GRAPHS)
    return [file for file in known if (folder / file).is_file()], folder.joinpath


def _on_hub(name: str, scratch: Path) -> tuple[Collection[str], Fetch]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The client reads it on import.
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = STOCK_REVISION if name == STOCK else None

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, revision=revision, local_dir=scratch))

    return STOCK_CHECKSUMS if name == STOCK else list_repo_files(name), fetch
