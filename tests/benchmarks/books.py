"""Books under a faulty writer, and books ten times as long. The models are simulated.

python -m tests.benchmarks.books faults [SEEDS [FIRST]]
python -m tests.benchmarks.books scale
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter

from segmenters.text import estimate_tokens
from tests.samples import DATA
from tests.workers.prose.runs import material_of, run
from tests.writers import TERMS, BookModel, faulty

TASK = "Retell this as a start-up allegory."


def odyssey(times=1):
    return {"odyssey.txt": b"\n\n".join([(DATA / "odyssey-butler.txt").read_bytes()] * times)}


def faults(seeds="10", first="0"):
    """The reviewer passes everything, so whatever is caught, the program caught."""
    material = material_of(odyssey())
    right = run(material, TERMS, BookModel(), task=TASK).draft.texts
    outcomes = Counter()
    for seed in range(int(first), int(first) + int(seeds)):
        model = BookModel(faulty(seed))
        result = run(material, TERMS, model, task=TASK)
        wrong = {key for key, text in right.items() if result.draft.texts.get(key) != text}
        named = {key for key, _ in result.faults}
        asked = {one.finding.paragraph for one in result.verdict.dismissed}
        outcomes["calls"] += len(model.requests)
        outcomes["runs that end exactly right"] += not wrong and result.clean
        outcomes["runs that end failed"] += bool(named)
        outcomes["paragraphs named wrongly"] += len(named - wrong)
        outcomes["faults left to the reviewer as a question"] += len((wrong - named) & asked)
        outcomes["faults unnoticed"] += len(wrong - named - asked)
        for key in sorted(wrong - named - asked):
            print(f"Seed {seed}, {key}:", right[key], result.draft.texts.get(key), sep="\n  ")
    print(json.dumps(outcomes, indent=2))


def scale():
    """Each size runs in a process of its own, so that its peak memory is its own."""
    for times in ("1", "10"):
        subprocess.run([sys.executable, "-m", __spec__.name, "measure", times], check=True)


def measure(times):
    began = time.process_time()
    material, model = material_of(odyssey(int(times))), BookModel()
    result = run(material, TERMS, model, task=TASK)
    assert result.clean
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    figures = {
        "times": int(times),
        "paragraphs": len(material.book.paragraphs),
        "calls": len(model.requests),
        "largest prompt": max(estimate_tokens(r.system + r.prompt) for r in model.requests),
        "cpu seconds": round(time.process_time() - began, 1),
        "peak MB": peak // (2**20 if sys.platform == "darwin" else 2**10),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    {"faults": faults, "scale": scale, "measure": measure}[sys.argv[1]](*sys.argv[2:])
