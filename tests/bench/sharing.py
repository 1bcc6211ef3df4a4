"""Measures how models and clients share one server, on real weights in int8, and prints Markdown.

It needs only Python's standard library. `cargo xtask bench --only sharing` runs it.
"""

import argparse
import itertools
import json
import select
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from threading import Event

from report import Targets, milliseconds
from servers import Json, Launcher, Server, machine
from small_machine import small_machine

ENCODER, DECODER = "nli:base", "hf.co/HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = {"refund": {"type": "noul", "instructions": "Does the customer ask for a refund?"}}
SENTENCE, SENTENCE_TOKENS = "I was charged twice for my last order. ", 9
BATCH_STATES = 64
# A request that waited longer than this for its model has waited for a load.
LOAD_SECONDS = 0.05
GIVE_UP_SECONDS = 20
WINDOW_SECONDS = 8
SPARE_BYTES = 100 * 10**6
NUMBERS = itertools.count()


def state(tokens: int = 0) -> str:
    """Each is new, so no answer can be reused."""
    return f"Order {next(NUMBERS)} is late. " + SENTENCE * max(1, tokens // SENTENCE_TOKENS)


def request(tokens: int = 0) -> Json:
    return {"state": state(tokens), "questions": QUESTIONS}


@contextmanager
def sent(server: Server, asked: Json) -> Iterator[HTTPConnection]:
    """A request whose reply is not waited for. Leaving closes its connection."""
    with closing(server.connect()) as connection:
        server.send(connection, server.path, json.dumps(asked | {"model": server.model}).encode())
        yield connection


def answered(connection: HTTPConnection, within: float = 0) -> bool:
    return bool(select.select([connection.sock], [], [], within)[0])


def latency(server: Server, patience: float) -> float:
    """Of a short request, or `patience` if it takes longer."""
    started = time.perf_counter()
    with sent(server, request()) as connection:
        if not answered(connection, patience):
            return patience
        server.receive(connection)
    return time.perf_counter() - started


def rates(counters: Sequence[Callable[[], int]], seconds: float) -> list[float]:
    """Each counter's rise a second. The first rises in steps, so the window runs step to step."""

    def at_next_step() -> tuple[float, list[int]]:
        before, limit = counters[0](), time.perf_counter() + WINDOW_SECONDS / 2
        while counters[0]() == before and time.perf_counter() < limit:
            time.sleep(0.05)
        return time.perf_counter(), [counter() for counter in counters]

    started, first = at_next_step()
    time.sleep(seconds)
    ended, last = at_next_step()
    return [(end - start) / (ended - started) for start, end in zip(first, last, strict=True)]


@contextmanager
def running_sheet(server: Server) -> Iterator[Callable[[], int]]:
    """Gives a count of the rows answered so far. There are more than any window reaches."""
    rows = "".join(f"{row},{state()}\n" for row in range(20_000))
    sheet = server.call("/api/sheets?name=sharing.csv", f"id,text\n{rows}".encode()).body
    path = f"/api/sheets/{sheet['id']}"
    server.call(f"{path}/run", {"model": server.model, "questions": QUESTIONS, "columns": ["text"]})
    try:
        yield lambda: server.call(path).body["run"]["answered"]
    finally:
        server.call(f"{path}/cancel", {})


@contextmanager
def two_clients(server: Server, asked: Json) -> Iterator[Callable[[], int]]:
    """Gives a count of the requests answered so far."""
    done, stop = [0, 0], Event()

    def keep_asking(client: int) -> None:
        while not stop.is_set():
            server.ask(asked | {"state": state()})
            done[client] += 1

    with ThreadPoolExecutor(len(done)) as pool:
        clients = pool.map(keep_asking, range(len(done)))
        try:
            yield lambda: sum(done)
        finally:
            stop.set()
        list(clients)


@dataclass
class Sharing:
    launcher: Launcher
    targets: Targets = field(default_factory=Targets)

    @contextmanager
    def gavel(self, model: str = ENCODER, **variables: str) -> Iterator[Server]:
        """A new server with `model` loaded, and no sheet of an earlier case."""
        shutil.rmtree(self.launcher.home / "sheets", ignore_errors=True)
        with self.launcher.gavel(model, **variables) as server:
            local = [each["name"].lower() for each in server.call("/api/tags").body["models"]]
            if not any(name.startswith(model.lower()) for name in local):
                server.call("/api/pull", {"model": model, "stream": False})
            server.token = json.loads((self.launcher.home / "owner.json").read_text())["token"]
            for _ in range(3):
                server.ask(request())
            yield server

    def models(self) -> None:
        names = [f"sharing:{number}" for number in range(10)]
        with self.gavel(GAVEL_MAX_LOADED_MODELS=str(len(names) + 1)) as server:
            before = server.gigabytes("VmRSS")
            for name in names:
                # Equal recipes would be one model under ten names.
                questions = {name: QUESTIONS["refund"]}
                recipe = {"model": name, "from": ENCODER, "questions": questions, "stream": False}
                server.call("/api/create", recipe)
                replace(server, model=name).ask({"state": state()})
            more = (server.gigabytes("VmRSS") - before) * 1000 / len(names)
        what, alone = "Ten created models in use, more memory for each", f"{before * 1000:.0f} MB"
        self.targets.add(what, f"{more:.1f} MB", f"the base: {alone}", "", "under 10 MB", more < 10)

        with self.gavel() as server:
            five = [replace(server, model=name) for name in names[:5]]
            replies = [each.ask({"state": state()}) for each in five * 3][len(five) :]
        reloads = sum(reply.body["load_duration"] / 1e9 > LOAD_SECONDS for reply in replies)
        times = milliseconds([reply.seconds for reply in replies])
        result = f"{reloads} of {len(replies)} reload, {times}"
        self.targets.add("Five of them in turn", result, "", "", "no reload", reloads == 0)

    def memory(self) -> None:
        # Pulls both, and prepares their weights, while there is room.
        for model in (ENCODER, DECODER):
            with self.gavel(model):
                pass
        with small_machine(self.launcher, ENCODER, SPARE_BYTES) as server:
            with sent(replace(server, model=DECODER), request()) as connection:
                status = connection.getresponse().status
            left = [each["name"] for each in server.call("/api/ps").body["models"]]
        what = f"A load while an idle model leaves {SPARE_BYTES // 10**6} MB free"
        result = f"status {status}; loaded: {', '.join(left)}"
        self.targets.add(what, result, "", "", "it loads", status == 200 and ENCODER not in left)

    def states(self) -> None:
        for count in (6, 60):
            with self.gavel() as server, ExitStack() as stack:
                alone = latency(server, GIVE_UP_SECONDS)
                long = [stack.enter_context(sent(server, request(60_000))) for _ in range(count)]
                waits: list[float] = []
                while not waits or (sum(waits) < WINDOW_SECONDS and not all(map(answered, long))):
                    waits.append(latency(server, GIVE_UP_SECONDS))
                # A refusal would have made it easy.
                for connection in filter(answered, long):
                    server.receive(connection)
            worst = max(waits)
            result = f"{'over ' * (worst >= GIVE_UP_SECONDS)}{worst:.2f} s, worst of {len(waits)}"
            what = f"A short request while {count} states of 60,000 tokens arrive"
            self.targets.add(what, result, f"alone: {alone:.2f} s", "", "within 1 s", worst <= 1)

    def sheet(self) -> None:
        # Two small requests share a pass and leave gaps; of two large ones, one always waits.
        asks: dict[str, Json]
        asks = {"one question": {"questions": QUESTIONS}, "`triage`": {"preset": "triage"}}
        for name, asked in asks.items():
            with self.gavel() as server:
                with two_clients(server, asked) as requests:
                    [requests_alone] = rates([requests], WINDOW_SECONDS)
                with running_sheet(server) as rows:
                    [rows_alone] = rates([rows], WINDOW_SECONDS / 2)
                    with two_clients(server, asked) as requests:
                        time.sleep(1)
                        rows_beside, requests_beside = rates([rows, requests], 2 * WINDOW_SECONDS)
            what = f"A sheet's rows beside two clients that ask {name} and never pause"
            self.compare(what, rows_beside, "alone", rows_alone, 0.15)
            self.compare("Those clients' requests", requests_beside, "alone", requests_alone, 0.7)

    def decoder(self) -> None:
        with self.gavel(DECODER) as server:
            started = time.perf_counter()
            with sent(server, request(4_000)) as long:
                time.sleep(0.5)
                short = latency(server, 3 * GIVE_UP_SECONDS)
                went_between = not answered(long)
                tokens = json.loads(server.receive(long))["usage"]["input_tokens"]
            whole = f"the long one, {tokens:,} tokens: {time.perf_counter() - started:.1f} s"
        what = "A short request behind a long one, on SmolLM2-135M"
        self.targets.add(what, f"{short:.1f} s", whole, "", "answered first", went_between)

    def batch(self) -> None:
        together, singly = [], []
        with self.gavel() as server:
            asked = {"model": ENCODER, "questions": QUESTIONS}
            for _ in range(3):
                states = [state() for _ in range(BATCH_STATES)]
                whole = server.call("/v1/systemone/batch", asked | {"states": states})
                each = [server.call("/v1/systemone", asked | {"state": it}) for it in states]
                together.append(BATCH_STATES / whole.seconds)
                singly.append(BATCH_STATES / sum(reply.seconds for reply in each))
            with running_sheet(server) as rows:
                [sheet] = rates([rows], WINDOW_SECONDS)
        what = f"`/v1/systemone/batch`, {BATCH_STATES} items"
        against = f"one by one: {median(singly):.1f}; a sheet's rows"
        self.compare(what, median(together), against, sheet, 0.9)

    def compare(self, what: str, rate: float, name: str, other: float, least: float) -> None:
        cells = (f"{rate:.1f} a second", f"{name}: {other:.1f}", f"{rate / other:.0%}")
        self.targets.add(what, *cells, f"at least {least:.0%}", rate >= least * other)


CASES = [
    Sharing.models,
    Sharing.memory,
    Sharing.states,
    Sharing.sheet,
    Sharing.decoder,
    Sharing.batch,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gavel", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the models between runs")
    parser.add_argument("--case", action="append", choices=[case.__name__ for case in CASES])
    args = parser.parse_args()
    if sys.platform != "linux":
        sys.exit("sharing reads the server's memory from /proc, so it needs Linux")

    processor, threads = machine()
    sharing = Sharing(Launcher(args.gavel, args.cache.resolve() / "sharing", "int8", threads))
    print(f"Sharing one server: {processor}, {threads} threads, `{ENCODER}` in int8.", flush=True)
    for case in CASES:
        if not args.case or case.__name__ in args.case:
            started = time.monotonic()
            case(sharing)
            print(f"({case.__name__} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    sharing.targets.print()


if __name__ == "__main__":
    main()
