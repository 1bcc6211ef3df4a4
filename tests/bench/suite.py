"""The labelled tasks, which rows of them are examples and which are scored, and the scoring."""

import csv
import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from servers import Json

SCORED_ROWS, DRAWS, SIZES = 200, 5, (20, 100)
BINS = 10
Row = tuple[Any, int]
"""A state, and the index of its right option."""


@dataclass
class Task:
    name: str
    question: Json
    rows: list[Row]

    @property
    def is_german(self) -> bool:
        return self.name.endswith("_german")

    @property
    def scored(self) -> list[Row]:
        return self.rows[-SCORED_ROWS:]

    def draw(self, size: int, seed: int) -> list[Row]:
        return random.Random(seed).sample(self.rows[:-SCORED_ROWS], size)

    def with_examples(self, rows: Sequence[Row]) -> Json:
        answers = self.question.get("criteria", [False, True])
        examples = [{"state": state, "answer": answers[option]} for state, option in rows]
        return self.question | {"examples": examples}


def read_tasks(folder: Path) -> list[Task]:
    tasks = []
    for name, question in json.loads((folder / "tasks.json").read_text(encoding="utf-8")).items():
        labels = question.get("criteria", ["no", "yes"])
        with (folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [(row["text"], labels.index(row["label"])) for row in csv.DictReader(file)]
        if all(text.startswith("{") for text, _ in rows):
            rows = [(json.loads(text), option) for text, option in rows]
        tasks.append(Task(name, question, rows))
    return tasks


def probabilities(answer: Json) -> list[float]:
    if answer["type"] == "noul":
        return [1 - answer["noul"], answer["noul"]]
    return list(answer["probabilities"].values())


def score(answers: Sequence[Sequence[float]], right: Sequence[int]) -> tuple[float, float]:
    """The accuracy, and the gap between confidence and accuracy over ten bins."""
    hits, gaps = [], [0.0] * BINS
    for answer, option in zip(answers, right, strict=True):
        top = max(answer)
        hits.append(list(answer).index(top) == option)
        gaps[min(int(top * BINS), BINS - 1)] += top - hits[-1]
    return mean(hits), sum(map(abs, gaps)) / len(hits)


def text_of(state: Any) -> str:
    return "\n".join(state.values()) if isinstance(state, dict) else state
