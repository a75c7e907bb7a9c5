"""What orchestration costs, through the whole pipeline and its journal. The model is simulated.

python -m tests.benchmarks.orchestration [PART ...] [--latency SECONDS]

The critical path is one latency for each 64 calls of each stage, with all else taking no time.
`speed` and `scale` wait for the model, and take minutes. With `--latency 0`, read their CPU times.
No sandbox is used: a suite's time is the source's own.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path

import networkx

import swarm
from segmenters.text import estimate_tokens
from tests.benchmarks.simulation import (
    MARK,
    RULE,
    BookScript,
    CodeScript,
    Simulated,
    planted_conflicts,
    repository,
)
from tests.samples import DATA
from tests.trees import write_tree

AGENTS = 64
ODYSSEY = DATA / "odyssey-butler.txt"
_ONE_AGENT_LATENCY = 0.05


@dataclass(frozen=True)
class Run:
    model: Simulated
    result: swarm.Result
    wall: float
    cpu: float

    @property
    def map(self):
        return next(event for event in self.model.events if event.kind == "mapped")

    @property
    def path(self):
        return self.model.waves(AGENTS) * self.model.latency


class Bench:
    def __init__(self, folder, latency, segment_tokens, sizes):
        self._folders = (folder / str(number) for number in count())
        self._latency, self._tokens, self._sizes = latency, segment_tokens, sizes
        # So that the first measured run does not pay for every import.
        self._generated(CodeScript(contested=True), 10)

    def speed(self):
        many = self._run(BookScript(contested=True), ODYSSEY, self._latency)
        short = min(self._latency, _ONE_AGENT_LATENCY)
        one = self._run(BookScript(contested=True), ODYSSEY, short, max_agents=1)
        # One agent waits for each call in turn, so the rest of each wait can be added exactly.
        alone = one.wall + len(one.model.calls) * (self._latency - short)
        yield "Odyssey: calls", len(many.model.calls), ""
        yield "Odyssey: conflicts ruled on", len(many.model.conflicts()), ""
        yield "Odyssey: rounds", many.result.rounds, "3"
        yield "Odyssey: CPU seconds", f"{many.cpu:.1f}", ""
        yield "Odyssey: wall time over critical path", _ratio(many.wall, many.path), "1.2"
        yield "Odyssey: wall time over one agent's (projected)", _ratio(many.wall, alone), "0.1"

    def scale(self):
        sizes = self._sizes
        runs = [self._generated(CodeScript(contested=True), n, self._latency) for n in sizes]
        for size, run in zip(sizes, runs, strict=True):
            planted, left = planted_conflicts(size, run.result.folder)
            name, rulings = f"{run.map.segments} segments:", run.model.of("rule")
            yield f"{name} planted conflicts settled", f"{planted - len(left)} of {planted}", "all"
            yield f"{name} rounds", run.result.rounds, "3"
            yield f"{name} CPU seconds", f"{run.cpu:.1f}", ""
            at_once = max(call.beside for call in rulings)
            yield f"{name} rulings, and most at once", f"{len(rulings)}, {at_once}", ""
            yield f"{name} wall time over critical path", _ratio(run.wall, run.path), "1.2"
        for label, figure, target in _GROWTHS:
            small, large = map(figure, runs)
            yield f"{label}, at {sizes[1]:,} over at {sizes[0]:,}", _ratio(large, small), target

    def passes(self):
        copy = next(self._folders) / "networkx"
        shutil.copytree(networkx.__path__[0], copy, ignore=shutil.ignore_patterns("__pycache__"))
        change = {"mark": "import networkx as nx", "to": "import networkx as nx  # graphs"}
        run = self._run(CodeScript(**change), copy.parent)
        name = f"networkx {version('networkx')}"
        yield from _passes(name, run)
        patch = (run.result.folder / "changes.patch").read_text()
        changed = "\n".join(line for line in patch.splitlines() if line.startswith(("+", "-")))
        written = sum(call.written for call in run.model.calls)
        yield f"{name}: output tokens over the diff's", _ratio(written, estimate_tokens(patch)), "2"
        yield f"{name}: the same, with no context", _ratio(written, estimate_tokens(changed)), ""
        ruled = self._run(CodeScript(**change, decisions=(RULE,)), copy.parent)
        yield from _passes(f"{name}, with a rule", ruled)
        yield from _passes("Odyssey", self._run(BookScript(), ODYSSEY))

    def waking(self):
        run = self._generated(CodeScript(words=(MARK,)), 500, marked=(10, 250, 490))
        woken = {call.segment for call in run.model.calls if call.segment}
        yield f"3 of {run.map.segments} segments touched: segments woken", len(woken), "about 3"
        yield f"3 of {run.map.segments} segments touched: calls", len(run.model.calls), ""

    def _generated(self, script, modules, latency=0.0, marked=None):
        source = write_tree(next(self._folders), repository(modules, self._tokens, marked))
        return self._run(script, source, latency, segment_tokens=self._tokens)

    def _run(self, script, source, latency=0.0, **options):
        os.environ["SWARM_CACHE_DIR"] = str(next(self._folders))
        model, began, spent = Simulated(script, latency), time.monotonic(), _cpu()
        result = model.edit(source, next(self._folders), **options)
        wall, cpu = time.monotonic() - began, _cpu() - spent - model.own_cpu
        if result.exit_code or not (result.files and result.converged):
            sys.exit(f"A run ended {result.status}: {result.violations[:3]} {result.missing}")
        return Run(model, result, wall, cpu)


def _largest(*roles):
    return lambda run: max(call.read for call in run.model.of(*roles))


def _tokens_a_segment(run):
    return (run.result.usage.input_tokens + run.result.usage.output_tokens) / run.map.segments


_GROWTHS = (
    ("largest prompt of a worker", _largest("propose", "edit", "review"), "1"),
    ("largest prompt of the arbiter", _largest("scope", "rule"), "1"),
    ("tokens a segment", _tokens_a_segment, "1.2"),
    ("wall milliseconds a segment", lambda run: 1000 * run.wall / run.map.segments, "1.2"),
    ("CPU milliseconds a segment", lambda run: 1000 * run.cpu / run.map.segments, ""),
)


def _passes(name, run):
    """A pass is one stage's reading of a segment, in however many parts."""
    topology = json.loads((run.result.folder / "topology.json").read_text())
    segments = {segment["id"]: segment["tokens"] for segment in topology["segments"]}
    passes = {(call.stage, call.segment) for call in run.model.calls if call.segment}
    yield f"{name}: passes a segment", _ratio(len(passes), len(segments)), "about 2"
    read, held = Counter(), Counter()
    for call in filter(lambda call: call.segment, run.model.calls):
        read[call.role] += call.read
    for (_, role), segment in passes:
        held[role] += segments[segment]
    for role, tokens in read.items():
        yield f"{name}: read over the segments' tokens, {role}", _ratio(tokens, held[role]), "1.3"


def _cpu():
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _ratio(one, other):
    shown = " / ".join(f"{n:,.0f}" if n >= 100 else f"{n:.3g}" for n in (one, other))
    return f"{one / other:.2f} ({shown})" if other else "no latency"


def main():
    parts = ("speed", "scale", "passes", "waking")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--latency", type=float, default=5.0)
    parser.add_argument("--segment-tokens", type=int, default=2_000, help="of generated sources")
    parser.add_argument("--sizes", type=int, nargs=2, default=(100, 1_000), help="for scale")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if {"speed", "passes"} & set(given.parts or parts) and not ODYSSEY.is_file():
        parser.error(f"speed and passes read Butler's Odyssey, as plain text, from {ODYSSEY}")
    print(
        f"Simulated model: {given.latency:g} s a call, {AGENTS} agents, {os.cpu_count()} cores.\n"
    )
    print("| simulated | figure | target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), given.latency, given.segment_tokens, given.sizes)
        for part in given.parts or parts:
            for row in getattr(bench, part)():
                print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
