"""The ablation table of Raghavan et al. (2010), trained and scored on the support threads."""

import numpy as np

from benchmarks.common import corpora_folder
from benchmarks.sentences import linked, shown
from threadwise.domain.labels import PROBLEM, RESOLUTION
from threadwise.sentences.ablation import ablation


def main() -> None:
    corpora = corpora_folder(__doc__)
    for row in ablation(*(linked(corpora, f"support-threads/{x}") for x in ("train", "dev"))):
        scores = np.array([100 * (row.counts[name].f1 or 0) for name in (PROBLEM, RESOLUTION)])
        print(f"{row.name:40}{shown(scores)}   {row.note}")


if __name__ == "__main__":
    main()
