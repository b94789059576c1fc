"""The ablation table of Raghavan et al. (2010), trained and scored on the support threads."""

from benchmarks.common import corpora_folder
from benchmarks.sentences import f1, shown
from scripts.sentence_examples import linked
from threadwise.evaluation.raghavan_study import ablation


def main() -> None:
    corpora = corpora_folder(__doc__)
    for row in ablation(linked(corpora, "train"), linked(corpora, "dev")):
        print(f"{row.name:40}{shown(f1(row.scores))}   {row.note}")


if __name__ == "__main__":
    main()
