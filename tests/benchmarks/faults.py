"""Seed faults into workers' edits of real packages, and see what the judge makes of them.

    python -m tests.benchmarks.faults [PACKAGE...] [--kind KIND] [--seed N] [--jobs N]

Needs a Docker engine. No model takes part: a seeded generator writes the edits. Each fault goes
into one segment while up to six segments carry harmless edits. Whether the suite can expose it is
settled without the judge, by running the whole suite and counting the tests that pass,
with and without the fault.
"""

import argparse
import random
import sys
import time
from dataclasses import dataclass

import anyio

from sandboxes import SandboxOptions, open_runner
from segmenters.folder import read_folder
from segmenters.index import Index
from segmenters.repository import map_repository
from segmenters.snapshot import Snapshot
from swarm.demo.packages import fetch
from tests.benchmarks.seeding import KINDS, Ground, harmless_edits
from tests.canon.runs import carry_out
from workers.code.candidate import Candidate
from workers.judging.judge import Judge
from workers.together import each

PACKAGES = {
    "click": "8.5.1",
    "marshmallow": "4.4.0",
    "jinja2": "3.1.6",
    "toolz": "1.0.0",
    "pyasn1": "0.6.1",
}
SEGMENT_TOKENS, MEMORY = 8000, 512 * 1024**2


@dataclass(frozen=True)
class Result:
    kind: str
    exposable: bool
    clean: bool
    right: bool


def passes(run):
    return sum(case.status == "passed" for case in run.cases)


def is_clean(verdict):
    return not (verdict.violations or verdict.uncertain or verdict.missing)


def candidate_of(ground, tree, mechanical):
    return Candidate(mechanical, tree, mechanical.index.updated(tree), ground.owners)


async def try_fault(kind, fault, ground, judge, runner, sound):
    began, baseline = time.monotonic(), await judge.baseline()
    limit = 15 + 3 * baseline.seconds
    run = await runner.run(fault.tree, owner="oracle", timeout=limit)
    by_suite = not run.finished or passes(run) < passes(sound)
    verdict = await judge.check(candidate_of(ground, fault.tree, fault.mechanical))
    first = verdict.violations[0] if verdict.violations else None
    culprit = ground.owners[fault.path]
    # Every finding must go there: one that goes astray sets a healer to work on sound code.
    right = {finding.segment for finding in verdict.violations} == {culprit}
    exposer = "suite" if by_suite else "canon" if fault.breaks_canon else "nothing"
    found = f"{first.check} -> {first.segment}" if first else "no violation"
    print(
        f"  {kind:18} {fault.path}:{fault.what} in {culprit}; exposed by {exposer}; {found}"
        f"{'' if right or not first else ' ASTRAY'}{' CLEAN' if is_clean(verdict) else ''}"
        f" ({time.monotonic() - began:.0f} s)",
        flush=True,
    )
    return Result(kind, exposer != "nothing", is_clean(verdict), right)


async def try_package(name, kinds, seed):
    index = Index(Snapshot(read_folder(fetch(name, PACKAGES[name]).resolve())[0]))
    segments = map_repository(index, SEGMENT_TOKENS).segments
    owners = {path: segment.id for segment in segments for path in segment.files}
    async with open_runner(SandboxOptions("docker", memory=MEMORY, max_sandboxes=12)) as runner:
        judge = Judge(index, runner, lambda event: None)
        baseline = await judge.baseline()
        ground = Ground(index, owners, baseline)
        tree = harmless_edits(ground, index.snapshot, seed)
        verdict = await judge.check(candidate_of(ground, tree, carry_out((), index)))
        edited = {owners[path] for path in index.snapshot.changes_to(tree)}
        outcome = "clean" if is_clean(verdict) else verdict
        print(
            f"{name}: {passes(baseline)} tests pass in {baseline.seconds:.0f} s; harmless edits in "
            f"{len(edited)} of {len(segments)} segments: {outcome}",
            flush=True,
        )
        sound = await runner.run(tree, owner="oracle")
        results = []
        for kind in kinds:
            for number, seeder in enumerate(KINDS[kind]):
                fault = seeder(ground, random.Random(f"{seed} {name} {kind} {number}"), seed)
                results.append(await try_fault(kind, fault, ground, judge, runner, sound))
    return is_clean(verdict), results


def summarise(label, results):
    exposable = [result for result in results if result.exposable]
    clean, right = (sum(getattr(r, field) for r in exposable) for field in ("clean", "right"))
    print(f"| {label} | {len(results)} | {len(exposable)} | {clean} | {right} |")
    return not clean and right >= 0.9 * len(exposable)


async def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=", ".join(PACKAGES))
    parser.add_argument("--kind", action="append", choices=list(KINDS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="packages at a time")
    options = parser.parse_args()
    if unknown := set(options.packages) - set(PACKAGES):
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    kinds = options.kind or list(KINDS)
    jobs = anyio.CapacityLimiter(options.jobs)

    async def one(name):
        async with jobs:
            return await try_package(name, kinds, options.seed)

    tried = await each(options.packages or PACKAGES, one)
    results = [result for _, some in tried for result in some]
    print("\n| fault | seeded | exposable | of those, clean | right segment first |")
    print("|---|---|---|---|---|")
    for kind in kinds:
        summarise(kind, [result for result in results if result.kind == kind])
    met = summarise("all", results)
    harmless = sum(clean for clean, _ in tried)
    print(f"\nThe harmless edits alone came out clean on {harmless} of {len(tried)} packages.")
    return met and harmless == len(tried)


if __name__ == "__main__":
    sys.exit(0 if anyio.run(main) else 1)
