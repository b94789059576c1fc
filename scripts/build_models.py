"""Rebuild every shipped model: python -m scripts.build_models CORPORA_FOLDER"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from scripts import link_models, sentence_models, solution_models
from threadwise import encoder

ROOT = Path(__file__).parents[1]
SAMPLE_STREAMS, SAMPLE_MESSAGES = 20, 600


def build(corpora: Path) -> None:
    # In this order: each model learns from the predictions of those before it.
    for models in (link_models, sentence_models, solution_models):
        print(models.__doc__, flush=True)
        models.build(corpora)


def trial(corpora: Path, folder: Path) -> None:
    """Run the same build in a copy of the source, on a sample of each corpus."""
    for part in ("core", "scripts", "benchmarks"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in corpora.rglob("*.jsonl.gz"):
        _sample(file, folder / "corpora" / file.relative_to(corpora))
    shutil.copytree(encoder.download(), folder / "encoders" / encoder.download().name)
    own = {"PYTHONPATH": folder / "core", "THREADWISE_ENCODERS": folder / "encoders"}
    command = [sys.executable, "-m", "scripts.build_models", "corpora"]
    environment = os.environ | {name: str(path) for name, path in own.items()}
    subprocess.run(command, cwd=folder, env=environment, check=True)


def _sample(source: Path, target: Path) -> None:
    """Whole streams, evenly spread, as a corpus is sorted by source."""
    with gzip.open(source) as file:
        streams = [list(x) for _, x in groupby(file, lambda line: json.loads(line)["stream"])]
    lines: list[bytes] = []
    for stream in streams[:: max(len(streams) // SAMPLE_STREAMS, 1)]:
        if len(lines) < SAMPLE_MESSAGES:
            lines += stream
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(b"".join(lines)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--trial", type=Path, metavar="NEW_FOLDER", help=trial.__doc__)
    arguments = parser.parse_args()
    if arguments.trial:
        trial(arguments.corpora, arguments.trial.resolve())
    else:
        build(arguments.corpora)
