"""Carry out decisions drawn at random on real packages, and run each package's own suite.

    python -m tests.benchmarks.decisions
    python -m tests.benchmarks.decisions --package click --kind move --static
    python -m tests.benchmarks.decisions --case click:7 --keep scratch

The suites run on this machine, in a virtual environment kept in Swarm's cache. A tree whose
suite has passed there before is known by its digest, and is not run again unless --fresh is given.
"""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
import venv
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from canon.decisions import DECISION
from canon.engine import audit
from canon.log import Line
from sandboxes.options import default_cache
from segmenters.errors import BadInput
from segmenters.index import Index
from segmenters.snapshot import File, Snapshot
from swarm.demo.packages import fetch
from tests.benchmarks.draw import draw
from tests.canon.runs import carry_out
from tests.trees import read_tree

# The version, the package's folder, and its tests.
PACKAGES = {
    "click": ("8.5.1", "src/click", "tests"),
    "marshmallow": ("4.4.0", "src/marshmallow", "tests"),
    "jinja2": ("3.1.6", "src/jinja2", "tests"),
    "sqlparse": ("0.5.3", "sqlparse", "tests"),
    "h11": ("0.16.0", "h11", "h11/tests"),
    "tomlkit": ("0.13.3", "tomlkit", "tests"),
}
TEST_NEEDS = ["pytest<9", "pyyaml", "simplejson", "trio", "tzdata"]
SUITE_SECONDS = 600


@dataclass
class Outcome:
    case: str
    decision: dict
    refusal: str = ""
    faults: list = field(default_factory=list)
    uncertain: list = field(default_factory=list)
    seconds: float = 0.0

    @property
    def verdict(self):
        return "refused" if self.refusal else "FAILED" if self.faults else "passed"


class Bench:
    """One package, with the results of its suite and of ruff before any change."""

    def __init__(self, name, scratch, static, fresh):
        version, self.folder, self.tests = PACKAGES[name]
        self.source, self.static = fetch(name, version), static
        self.passed, self.fresh = default_cache() / "corpus" / "decisions-passed", fresh
        self.passed.mkdir(parents=True, exist_ok=True)
        self.work, self.pristine = scratch / name, scratch / f"{name}.pristine"
        files = read_tree(self.source)
        self.index = Index(Snapshot({path: File(data) for path, data in files.items()}))
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.source, self.work)
        self.undefined = self.undefined_names()
        self.counts, self.failing = ({}, set()) if static else self.suite()
        if not static and not self.counts.get("passed"):
            raise SystemExit(f"The suite of {name} does not run here: {self.failing}")
        shutil.copytree(self.work, self.pristine, dirs_exist_ok=True)

    def outcome(self, case, decision):
        outcome, started = Outcome(case, decision), time.process_time()
        try:
            progress = carry_out([Line("d1", DECISION.validate_python(decision))], self.index)
            found = audit(progress.lines, progress.index)
        except BadInput as refusal:
            outcome.refusal = str(refusal)
            return outcome
        except Exception:
            outcome.faults.append(f"crash: {traceback.format_exc(limit=-3)}")
            return outcome
        outcome.seconds = time.process_time() - started
        doubts = {f.place: f.reason for f in (*progress.doubts, *found.uncertain)}
        outcome.uncertain = [f"{place} {reason}" for place, reason in doubts.items()]
        outcome.faults += [f"audit: {f.place} {f.reason}" for f in found.violations]
        outcome.faults += self.faults(self.index.snapshot.changes_to(progress.index.snapshot))
        return outcome

    def faults(self, changes):
        if not changes:
            yield "nothing changed"
            return
        self.lay_out(changes)
        yield from (f"ruff: {message}" for message in self.undefined_names() - self.undefined)
        if self.static:
            done = self.run(suite_python(), "-c", f"import {Path(self.folder).name}")
            if done.returncode:
                yield f"import: {done.stderr.splitlines()[-1]}"
            return
        mark = self.passed / self.index.snapshot.changed(changes).digest
        if mark.exists() and not self.fresh:
            return
        mark.unlink(missing_ok=True)
        counts, failing = self.suite()
        if counts == self.counts and failing <= self.failing:
            mark.touch()
        yield from (f"test: {test}" for test in sorted(failing - self.failing))
        if counts != self.counts:
            yield f"the suite had {self.counts} and now has {counts}"

    def lay_out(self, changes):
        shutil.rmtree(self.work)
        shutil.copytree(self.pristine, self.work)
        for path, file in changes.items():
            place = self.work / path
            place.parent.mkdir(parents=True, exist_ok=True)
            if file:
                place.write_bytes(file.data)
                continue
            place.unlink()
            shutil.rmtree(place.parent / "__pycache__", ignore_errors=True)
            if not any(place.parent.iterdir()):
                place.parent.rmdir()

    def undefined_names(self):
        options = ["check", "--isolated", "--no-cache", "--select=F821,F822"]
        done = self.run(sys.executable, "-m", "ruff", *options, "--output-format=json")
        return Counter(finding["message"] for finding in json.loads(done.stdout))

    def suite(self):
        options = ["-q", "-rfE", "--tb=line", "-p", "no:cacheprovider", "--maxfail=40"]
        try:
            output = self.run(suite_python(), "-m", "pytest", *options, self.tests)
        except subprocess.TimeoutExpired:
            return {}, {"timed out"}
        summary = output.stdout.strip().rpartition("\n")[2]
        counts = re.findall(r"(\d+) (passed|failed|skipped|error|xfailed|xpassed)", summary)
        failing = re.findall(r"^(?:FAILED|ERROR) (\S+)", output.stdout, re.M)
        failing += [] if counts else output.stderr.strip().splitlines()[-1:]
        return {name: int(number) for number, name in counts}, set(failing)

    def run(self, *command):
        return subprocess.run(
            command,
            cwd=self.work,
            env={**os.environ, "PYTHONPATH": str((self.work / self.folder).parent)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SUITE_SECONDS,
        )


def suite_python():
    """The packages are installed for their metadata and dependencies. PYTHONPATH hides them."""
    home = default_cache() / "corpus" / "decisions-venv"
    if not (home / "ready").exists():
        venv.create(home, with_pip=True)
        pins = [f"{name}=={version}" for name, (version, *_) in PACKAGES.items()]
        subprocess.run([home / "bin/pip", "install", "-q", *TEST_NEEDS, *pins], check=True)
        (home / "ready").touch()
    return home / "bin/python"


def outcomes(name, options, scratch):
    if options.case and not any(case.startswith(f"{name}:") for case in options.case):
        return []
    bench, found = Bench(name, scratch, options.static, options.fresh), []
    drawn = draw(bench.source, bench.folder, options.count, options.seed)
    for number, decision in enumerate(drawn, 1):
        case = f"{name}:{number}"
        is_wanted = not options.kind or decision["kind"] in options.kind
        if is_wanted and (not options.case or case in options.case):
            found.append(bench.outcome(case, decision))
            show(found[-1])
    return found


def show(outcome):
    head = f"{outcome.case} {outcome.verdict} {json.dumps(outcome.decision)}"
    notes = [outcome.refusal, *outcome.faults[:4], *outcome.faults[4:][-1:]]
    notes += [f"uncertain ({len(outcome.uncertain)}): {u}" for u in outcome.uncertain[:3]]
    print("\n    ".join([head, *filter(None, notes)]), flush=True)


def summarise(results):
    print(f"\n{'kind':14} drawn passed refused failed  uncertain: median p95  CPU s: median")
    for kind in [*sorted({r.decision["kind"] for r in results}), "all"]:
        group = [r for r in results if kind in (r.decision["kind"], "all")]
        verdicts = Counter(r.verdict for r in group)
        applied = [r for r in group if not r.refusal] or group
        doubts = sorted(len(r.uncertain) for r in applied)
        print(
            f"{kind:14} {len(group):5} {verdicts['passed']:6} {verdicts['refused']:7} "
            f"{verdicts['FAILED']:6} {statistics.median(doubts):18g} "
            f"{doubts[math.ceil(0.95 * len(doubts)) - 1]:3} "
            f"{statistics.median(r.seconds for r in applied):14.2f}"
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=36, help="decisions a package")
    parser.add_argument("--package", action="append", choices=PACKAGES)
    parser.add_argument("--kind", action="append", help="only the drawn decisions of this kind")
    parser.add_argument("--case", action="append", help="only this one, such as click:7")
    parser.add_argument("--jobs", type=int, default=1, help="packages at once")
    parser.add_argument("--static", action="store_true", help="import in place of the suite")
    parser.add_argument("--fresh", action="store_true", help="rerun suites that passed before")
    parser.add_argument("--keep", type=Path, help="leave each package's last tree here")
    options = parser.parse_args()
    suite_python()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        one = partial(outcomes, options=options, scratch=(options.keep or Path(scratch)).resolve())
        results = [found for part in pool.map(one, options.package or PACKAGES) for found in part]
    if not results:
        parser.error("no drawn decision fits those options")
    summarise(results)
    return any(outcome.faults for outcome in results)


if __name__ == "__main__":
    sys.exit(main())
