"""Times the `gavel:` models beside their peers, and prints Markdown.

`cargo xtask bench --only learning --data DIR` runs it.
"""

import argparse
import csv
import io
import json
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from report import Targets, milliseconds, spread, table
from right_answers import BASE, FAST, serving
from servers import Json, Launcher, Server, machine
from suite import SIZES, Task, read_tasks, text_of

# ONNX Runtime reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# The same weights as an ONNX file, which is all that fastembed reads.
ENCODER_AS_ONNX = "Xenova/all-MiniLM-L6-v2"
NLI = "nli:base"
TIMED_REQUESTS, SHEET_ROWS, SHEET_ROUNDS = 15, 2_000, 3


def in_turns(states: Sequence[Any], *asks: Callable[[Any], float]) -> list[list[float]]:
    """Each one's seconds for every state but the first, which warms it up."""
    return [
        list(times[1:]) for times in zip(*([ask(it) for ask in asks] for it in states), strict=True)
    ]


def requests(server: Server, task: Task, targets: Targets) -> None:
    def asking(model: str, question: Json) -> Callable[[Any], float]:
        body = json.dumps({"model": model, "questions": {"q": question}})[:-1]
        return lambda state: (
            server.call(server.path, f'{body}, "state": {json.dumps(state)}}}'.encode()).seconds
        )

    states = [state for state, _ in task.scored[: TIMED_REQUESTS + 1]]
    for count, times in [(40, 4), (8, 0.87)]:
        question = task.question | {"criteria": task.question["criteria"][:count]}
        ours, theirs = in_turns(states, asking(BASE, question), asking(NLI, question))
        targets.faster(f"`{BASE}`, {count} options", ours, f"`{NLI}`", theirs, times)

    many = [(f"{state} ({at})", option) for at in range(3) for state, option in task.rows[:-200]][
        :1_000
    ]
    for model in [BASE, FAST]:
        plain, taught = asking(model, task.question), asking(model, task.with_examples(many))
        first = taught(states[0])
        ours, theirs = in_turns(states, taught, plain)
        ratio, what = (
            median(ours) / median(theirs),
            f"`{model}`, 1,000 examples again (first: {first:.1f} s)",
        )
        targets.add(
            what,
            milliseconds(ours, 1),
            f"none: {milliseconds(theirs, 1)}",
            f"{ratio:.2f}×",
            "under 1.1×",
            ratio < 1.1,
        )

        known = task.draw(100, 0)
        asking(model, task.with_examples(known))(states[0])
        news = task.scored[-TIMED_REQUESTS:]
        seconds = [
            asking(model, task.with_examples([*known, new]))(state)
            for new, state in zip(news, states, strict=False)
        ]
        targets.add(
            f"`{model}`, a request with a 101st example",
            milliseconds(seconds),
            "",
            "",
            "200 ms",
            median(seconds) < 0.2,
        )


def sheet_seconds(server: Server, question: Json, texts: Sequence[str]) -> float:
    file = io.StringIO()
    csv.writer(file).writerows([["text"], *([text] for text in texts)])
    sheet = server.call("/api/sheets?name=learning.csv", file.getvalue().encode()).body
    path, started = f"/api/sheets/{sheet['id']}", time.perf_counter()
    server.call(f"{path}/run", {"model": FAST, "questions": {"q": question}, "columns": ["text"]})
    while server.call(path).body["run"]["answered"] < len(texts):
        time.sleep(0.05)
    return time.perf_counter() - started


def sheet(server: Server, task: Task, threads: int, targets: Targets) -> None:
    """The peers only encode texts in memory. Gavel also answers and saves each row."""
    import torch
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(threads)
    transformer = SentenceTransformer(ENCODER, device="cpu")
    source = ModelSource(hf=ENCODER_AS_ONNX)
    TextEmbedding.add_custom_model(ENCODER_AS_ONNX, PoolingType.MEAN, True, source, dim=384)
    onnx = TextEmbedding(ENCODER_AS_ONNX, threads=threads)

    def timed(encode: Callable[[list[str]], object], texts: list[str]) -> float:
        started = time.perf_counter()
        encode(texts)
        return time.perf_counter() - started

    def texts(turn: int, count: int) -> list[str]:
        return [
            f"{task.rows[at % len(task.rows)][0]} {turn}{at // len(task.rows)}"
            for at in range(count)
        ]

    ours, *theirs = in_turns(
        [texts(turn, SHEET_ROWS if turn else 100) for turn in range(SHEET_ROUNDS + 1)],
        partial(sheet_seconds, server, task.question),
        partial(timed, transformer.encode),
        partial(timed, lambda texts: list(onnx.embed(texts, batch_size=32))),
    )
    for name, seconds, times in zip(
        ["sentence-transformers", "fastembed"], theirs, [3, 1], strict=True
    ):
        rates = [spread([SHEET_ROWS / it for it in each], "a second") for each in (ours, seconds)]
        ratio = median(seconds) / median(ours)
        what = f"`{FAST}`, a sheet of {SHEET_ROWS:,} short texts"
        targets.add(
            what, rates[0], f"`{name}`: {rates[1]}", f"{ratio:.2f}×", f"{times}×", ratio >= times
        )


def learning_times(server: Server, tasks: Sequence[Task]) -> None:
    """Of the first request with new examples, on a loaded model: the median over the tasks."""
    rows = []
    for model in [BASE, FAST]:
        asked = replace(server, model=model)
        asked.ask({})
        for size in SIZES:
            seconds = []
            for task in tasks:
                new = [
                    (f"{text_of(state)} {model}{size}", option)
                    for state, option in task.draw(size, 0)
                ]
                seconds.append(
                    asked.ask(
                        {"state": "Hello", "questions": {"q": task.with_examples(new)}}
                    ).seconds
                )
            rows.append([f"`{model}`", str(size), spread(seconds, "s", digits=2)])
    table("Time to learn", ["Model", "Examples", "First request"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["--gavel", "--cache", "--suite"]:
        parser.add_argument(name, type=Path, required=True)
    args = parser.parse_args()
    (processor, threads), tasks = machine(), read_tasks(args.suite)
    print(f"{processor}, {threads} threads each.", flush=True)
    widest, targets = max(tasks, key=lambda it: len(it.question.get("criteria", []))), Targets()
    launcher = Launcher(args.gavel, args.cache.resolve() / "right-answers", "auto", threads)
    with serving(launcher, [BASE, FAST, NLI]) as server:
        server.token = json.loads((launcher.home / "owner.json").read_text())["token"]
        requests(server, widest, targets)
        sheet(server, widest, threads, targets)
        learning_times(server, tasks)
    targets.print()


if __name__ == "__main__":
    main()
