"""How often SetFit, and a logistic regression on plain vectors, are right on the suite's rows.

`cargo xtask bench --only setfit --data DIR` runs it.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from datasets import Dataset
from report import table
from sentence_transformers import SentenceTransformer
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.linear_model import LogisticRegression
from suite import DRAWS, SIZES, Row, Task, read_tasks, text_of

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Pairs of each kind for each example, in one epoch. The default, every pair, is far slower.
SETFIT_ITERATIONS, SETFIT_TOKENS = 5, 64
Predict = Callable[[tuple[str, ...]], Iterable[Any]]
Learn = Callable[[str, list[str], list[int]], Predict]


@cache
def encoder(name: str) -> SentenceTransformer:
    return SentenceTransformer(name, device="cpu")


@cache
def vectors(name: str, texts: tuple[str, ...]) -> Any:
    return encoder(name).encode(list(texts), normalize_embeddings=True)


def regression(name: str, texts: list[str], labels: list[int]) -> Predict:
    head = LogisticRegression(C=30, max_iter=1_000).fit(vectors(name, tuple(texts)), labels)
    return lambda scored: head.predict(vectors(name, scored))


def setfit(name: str, texts: list[str], labels: list[int]) -> Predict:
    model = SetFitModel(SentenceTransformer(name, device="cpu"), LogisticRegression())
    with TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            output_dir=folder,
            num_iterations=SETFIT_ITERATIONS,
            max_length=SETFIT_TOKENS,
            report_to="none",
            save_strategy="no",
            show_progress_bar=False,
        )
        examples = Dataset.from_dict({"text": texts, "label": labels})
        Trainer(model=model, args=arguments, train_dataset=examples).train()
    return lambda scored: model.predict(list(scored))


def trial(learn: Learn, task: Task, examples: Sequence[Row]) -> tuple[float, float]:
    """The accuracy, and the seconds that learning took."""
    texts, labels = [text_of(it[0]) for it in examples], [it[1] for it in examples]
    if len(set(labels)) == 1:
        # Neither can be fitted to one class, which is then their only answer.
        return mean(option == labels[0] for _, option in task.scored), 0
    started = time.perf_counter()
    predict = learn(MULTILINGUAL if task.is_german else ENGLISH, texts, labels)
    seconds = time.perf_counter() - started
    answers = predict(tuple(text_of(state) for state, _ in task.scored))
    return mean(int(a) == b for a, (_, b) in zip(answers, task.scored, strict=True)), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, required=True)
    parser.add_argument("--rounds", type=int, required=True, help="SetFit's draws")
    args = parser.parse_args()
    tasks, rows = read_tasks(args.suite), []
    for learn, draws in [(regression, DRAWS), (setfit, min(args.rounds, DRAWS))]:
        for size in SIZES:
            trials = [
                [trial(learn, it, it.draw(size, seed)) for seed in range(draws)] for it in tasks
            ]
            accuracies = [mean(it[0] for it in own) for own in trials]
            seconds = median(it[1] for own in trials for it in own)
            figures = [f"{it:.3f}" for it in [*accuracies, mean(accuracies)]]
            rows.append([learn.__name__, str(size), *figures, f"{seconds:.1f} s"])
            print(*rows[-1], file=sys.stderr, flush=True)
    table("Peers", ["Peer", "Examples", *(it.name for it in tasks), "Mean", "Learning"], rows)


if __name__ == "__main__":
    main()
