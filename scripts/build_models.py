"""Rebuild every shipped model: python -m scripts.build_models CORPORA_FOLDER"""

import argparse
from pathlib import Path

from scripts import link_models, sentence_models, solution_models

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    # In this order: each model learns from the predictions of those before it.
    for models in (link_models, sentence_models, solution_models):
        print(models.__doc__, flush=True)
        models.build(corpora)
