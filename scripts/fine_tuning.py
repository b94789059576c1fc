"""Fine-tune the sentence encoder and its head on whole discussions. Needs the `build` extra."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertModel

from threadwise import encoder
from threadwise.batching import batched
from threadwise.domain.labels import RICH
from threadwise.encoder.bert import save_changes, stock_weights
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import Discussion
from threadwise.sentences.estimate import OUTCOMES
from threadwise.sentences.states import kinds_of, states_of, targets_of
from threadwise.sentences.structure import as_matrix, glossary_terms, structure_columns
from threadwise.sentences.tuned.model import CHANGES, HEAD
from threadwise.sentences.tuned.passages import PASSAGE_TOKENS, passages
from threadwise.sentences.tuned.surroundings import surroundings

SEED, EPOCHS = 0, 4
SENTENCES_A_STEP = 56
ENCODER_RATE, HEAD_RATE = 2e-4, 2e-3
RATE_A_LAYER_DOWN = 0.85
WARM_UP = 0.06
MASKED_SHARE = 0.06  # Of the tokens, so that no label hangs on one site's words.
PASSAGE_LENGTHS = (96, 112, 128, 144)  # Each epoch cuts a discussion in other places.
FIRST_GUESS_WEIGHT, OUTCOME_WEIGHT = 0.3, 4.0
PADDING, MASK = 0, 103  # In BERT's vocabulary, where words come after MASK.
WIDTH, SUMMARY_WIDTH = 192, 32
KINDS = torch.tensor(kinds_of(states_of(RICH)), dtype=torch.float32)


@dataclass(frozen=True)
class Example:
    discussion: Discussion
    features: list[str]
    structure: Tensor
    stretches: Tensor
    labels: Tensor  # Negative where unlabelled.
    outcome: int | None

    @classmethod
    def of(cls, discussion: Discussion) -> "Example":
        batch = Batch([discussion])
        outcome = discussion.messages[0].extra.get("outcome")
        columns, stretches = (
            structure_columns(batch, glossary_terms(batch, ())),
            surroundings(batch),
        )
        return cls(
            discussion,
            [*columns, *stretches],
            torch.tensor(as_matrix(columns)),
            torch.tensor(np.stack(list(stretches.values()), axis=1)),
            torch.tensor(targets_of(batch.labels, states_of(RICH), RICH)),
            OUTCOMES.index(outcome) if outcome else None,
        )


class Head(nn.Module):
    """From one discussion's sentence vectors to scores for its labels and its outcome."""

    def __init__(self, dimensions: int, columns: int, stretches: int) -> None:
        super().__init__()
        labels = len(RICH.names)
        self.drop = nn.Dropout(0.2)
        self.wording, self.structure = nn.Linear(dimensions, WIDTH), nn.Linear(columns, WIDTH)
        self.first_guess = nn.Linear(WIDTH, labels)
        self.summary = nn.Linear(WIDTH, SUMMARY_WIDTH + 1)
        self.around = nn.Linear(stretches * (SUMMARY_WIDTH + 2 * labels), WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.sequence = nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True)
        self.label = nn.Linear(2 * WIDTH, labels)
        self.outcome = nn.Linear(WIDTH + 2 * labels, len(OUTCOMES))

    def forward(
        self, vectors: Tensor, structure: Tensor, stretches: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Scores for the labels, for the outcome, and for the labels without the surroundings."""
        alone = functional.gelu(self.wording(self.drop(vectors)) + self.structure(structure))
        guess = self.first_guess(self.drop(alone))

        def sums(values: Tensor) -> Tensor:
            totals = torch.cat([values[:1] * 0, values]).double().cumsum(0)
            return (totals[stretches[:, :, 1]] - totals[stretches[:, :, 0]]).float()

        summary = self.summary(alone)
        heed, chances = summary[:, :1].sigmoid(), guess.softmax(1)
        means = sums(torch.cat([summary[:, 1:].tanh(), chances], 1) * heed) / (sums(heed) + 0.1)
        around = torch.cat([means, sums(chances).tanh()], 2).flatten(1)
        placed = self.norm(alone + functional.gelu(self.around(self.drop(around))))
        read = self.sequence(self.drop(placed)[:, None])[0][:, 0]
        labels = guess + self.label(self.drop(torch.cat([placed, read], 1)))

        by_asker, chances = structure[:, 1:2], labels.softmax(1).detach() * 4
        evidence = torch.cat([self.drop(read), chances * by_asker, chances * (1 - by_asker)], 1)
        return labels, self.outcome(evidence.max(0).values), guess


class Network(nn.Module):
    """The encoder with the head on top."""

    def __init__(self, stock: Path, example: Example) -> None:
        super().__init__()
        self.encoder = BertModel.from_pretrained(
            stock, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        sizes = example.structure.shape[1], example.stretches.shape[1]
        self.head = Head(self.encoder.config.hidden_size, *sizes)

    def forward(self, examples: Sequence[Example]) -> list[tuple[Tensor, Tensor, Tensor]]:
        length = random.choice(PASSAGE_LENGTHS) if self.training else PASSAGE_TOKENS
        parts = [p for x in examples for p in passages(x.discussion, encoder.load(), length)]
        tokens = nn.utils.rnn.pad_sequence([torch.tensor(p.tokens) for p in parts], True)
        present = tokens != PADDING
        if self.training:
            hidden = (torch.rand(tokens.shape) < MASKED_SHARE) & (tokens > MASK)
            tokens = tokens.masked_fill(hidden, MASK)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(tokens, present).last_hidden_state.float()
        vectors = torch.cat(
            [
                _averaging(part.stretches, len(row)) @ row
                for part, row in zip(parts, states.unbind(), strict=True)
            ]
        ).split([len(example.labels) for example in examples])
        return [
            self.head(rows, example.structure, example.stretches)
            for rows, example in zip(vectors, examples, strict=True)
        ]


def fine_tune(stock: Path, discussions: Sequence[Discussion], checkpoint: Path) -> None:
    """Train from the weights in `stock`, and write `checkpoint` after each epoch."""
    random.seed(SEED)
    torch.manual_seed(SEED)
    examples = [Example.of(discussion) for discussion in discussions]
    network = Network(stock, examples[0])
    plan = [_steps(examples) for _ in range(EPOCHS)]
    total = sum(map(len, plan))
    optimiser = torch.optim.AdamW(_rates(network), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / (WARM_UP * total), (total - n) / (1 - WARM_UP) / total)
    )
    for epoch, steps in enumerate(plan, 1):
        network.train()
        losses = []
        for step in steps:
            loss = sum(map(_loss, step, network(step)), torch.tensor(0.0)) / SENTENCES_A_STEP
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(loss.item())
            if len(losses) % 50 == 0:
                done = f"Epoch {epoch}, step {len(losses)} of {len(steps)}"
                minutes = time.process_time() / 60
                print(f"{done}: loss {np.mean(losses[-50:]):.2f}, {minutes:.1f} min", flush=True)
        torch.save(network.state_dict(), checkpoint)


def export(stock: Path, checkpoint: Path, discussion: Discussion, folder: Path) -> list[str]:
    """Write the encoder's changes and the head, and return the names of the head's features."""
    example = Example.of(discussion)
    network = Network(stock, example).eval()
    network.load_state_dict(torch.load(checkpoint))
    tuned = {name: weights.numpy() for name, weights in network.encoder.state_dict().items()}
    save_changes(folder / CHANGES, stock_weights(stock), tuned)
    vectors = torch.zeros(len(example.labels), network.encoder.config.hidden_size)
    inputs = ["vectors", "structure", "stretches"]
    torch.onnx.export(
        network.head,
        (vectors, example.structure, example.stretches),
        folder / HEAD,
        input_names=inputs,
        output_names=["labels", "outcome", "guess"],
        dynamic_axes={name: {0: "sentences"} for name in (*inputs, "labels", "guess")},
        dynamo=False,
    )
    return example.features


def _steps(examples: Sequence[Example]) -> list[list[Example]]:
    shuffled = random.sample(examples, len(examples))
    return list(batched(shuffled, lambda example: len(example.labels), SENTENCES_A_STEP))


def _rates(network: Network) -> list[dict]:
    layers = [network.encoder.embeddings, *network.encoder.encoder.layer]
    return [{"params": network.head.parameters(), "lr": HEAD_RATE}] + [
        {"params": layer.parameters(), "lr": ENCODER_RATE * RATE_A_LAYER_DOWN**depth}
        for depth, layer in enumerate(reversed(layers))
    ]


def _loss(example: Example, scores: tuple[Tensor, Tensor, Tensor]) -> Tensor:
    labels, outcome, guess = scores
    known = example.labels >= 0
    wanted = example.labels[known]
    kinds = (labels[known].softmax(1) @ KINDS + 1e-6).log()
    loss = (
        functional.cross_entropy(labels[known], wanted, reduction="sum", label_smoothing=0.02)
        + functional.nll_loss(kinds, KINDS.argmax(1)[wanted], reduction="sum")
        + functional.cross_entropy(guess[known], wanted, reduction="sum") * FIRST_GUESS_WEIGHT
    )
    if example.outcome is None:
        return loss
    return loss - OUTCOME_WEIGHT * outcome.log_softmax(0)[example.outcome]


def _averaging(stretches: Sequence[tuple[int, int]], size: int) -> Tensor:
    """The matrix that takes the mean of each stretch of rows."""
    start, end = torch.tensor(stretches).T[:, :, None]
    places = torch.arange(size)
    return ((start <= places) & (places < end)) / (end - start)
