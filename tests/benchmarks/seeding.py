"""Edits such as workers make, harmless and faulty, for the benchmark in `faults.py`."""

import ast
import random
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from canon.decisions import Forbid
from canon.engine import Progress
from canon.log import Canon
from sandboxes.suite import SuiteRun
from segmenters.index import Index, whole_word
from segmenters.snapshot import File, Snapshot
from tests.canon.runs import carry_out


@dataclass(frozen=True)
class Ground:
    index: Index
    owners: dict
    baseline: SuiteRun

    @cached_property
    def sources(self):
        loaded = (path for path in self.baseline.loaded if path in self.index.files)
        return sorted(path for path in loaded if not re.search(r"(^|/)(tests?/|conftest)", path))

    @cached_property
    def tests(self):
        return sorted({case.file for case in self.baseline.cases if case.status == "passed"})


@dataclass(frozen=True)
class Fault:
    path: str
    what: str
    tree: Snapshot
    mechanical: Progress
    breaks_canon: bool = False


def text_of(tree, path):
    return tree[path].data.decode()


def spliced(tree, path, start, end, new):
    """Replace the text between two (line, byte column) positions."""
    lines = tree[path].data.splitlines(keepends=True)
    first, last = (sum(map(len, lines[: line - 1])) + column for line, column in (start, end))
    data = tree[path].data
    return tree.changed({path: File(data[:first] + new.encode() + data[last:])})


def span(first, last=None):
    last = last or first
    return (first.lineno, first.col_offset), (last.end_lineno, last.end_col_offset)


def functions_in(tree, path):
    """Each function that has more than one statement, with those that follow its docstring."""
    module = ast.parse(text_of(tree, path))
    classes = (node for node in module.body if isinstance(node, ast.ClassDef))
    for node in [*module.body, *(member for owner in classes for member in owner.body)]:
        if isinstance(node, ast.FunctionDef):
            body = node.body[ast.get_docstring(node) is not None :]
            if len(body) > 1 and not isinstance(body[0], ast.FunctionDef | ast.ClassDef):
                yield node, body


def harmless_edits(ground, tree, seed):
    """In five segments a third of the returns go through a variable; a sixth gets a new test."""
    chance = random.Random(seed)
    by_segment = {}
    for path in ground.sources:
        if any(isinstance(body[-1], ast.Return) for _, body in functions_in(tree, path)):
            by_segment.setdefault(ground.owners[path], path)
    for path in chance.sample(sorted(by_segment.values()), min(5, len(by_segment))):
        ends = [body[-1] for _, body in functions_in(tree, path)]
        returns = [end for end in ends if isinstance(end, ast.Return) and end.value]
        for node in sorted(returns, key=lambda node: -node.lineno)[::3]:
            value, indent = ast.unparse(node.value), " " * node.col_offset
            tree = spliced(tree, path, *span(node), f"outcome_ = {value}\n{indent}return outcome_")
    path = chance.choice(ground.tests)
    added = "\n\ndef test_this_module_has_a_name():\n    assert __name__\n"
    return tree.changed({path: File(tree[path].data + added.encode())})


def seeder(mutate, in_tests=False):
    """Put `mutate` into a random function that suits it, on top of the harmless edits."""

    def seed_one(ground, chance, seed):
        tree = harmless_edits(ground, ground.index.snapshot, seed)
        paths = ground.tests if in_tests else ground.sources
        places = [(path, *found) for path in paths for found in functions_in(tree, path)]
        chance.shuffle(places)
        for path, node, body in places:
            if in_tests == node.name.startswith("test") and (edit := mutate(node, body, chance)):
                faulty = spliced(tree, path, *edit)
                return Fault(path, node.name, faulty, carry_out((), ground.index))
        raise LookupError(f"no function suits {mutate.__name__}")

    return seed_one


def before(node, *lines):
    start = span(node)[0]
    return start, start, "".join(f"{line}\n{' ' * node.col_offset}" for line in lines)


def extra_parameter(node, body, chance):
    if node.args.args and not node.args.defaults:
        end = span(node.args.args[-1])[1]
        return end, end, ", region_"
    return None


def swapped_parameters(node, body, chance):
    named = [argument for argument in node.args.args if argument.arg not in ("self", "cls")]
    if len(named) - len(node.args.defaults) >= 2:
        return *span(named[0], named[1]), f"{ast.unparse(named[1])}, {ast.unparse(named[0])}"
    return None


def negated_condition(node, body, chance):
    tests = [part.test for part in body if isinstance(part, ast.If)]
    return tests and (*span(test := chance.choice(tests)), f"not ({ast.unparse(test)})")


def lost_result(node, body, chance):
    last = body[-1]
    return (
        isinstance(last, ast.Return)
        and last.value
        and (*span(last), f"({ast.unparse(last.value)})")
    )


def off_by_one(node, body, chance):
    parts = (part for statement in body for part in ast.walk(statement))
    numbers = [p for p in parts if isinstance(p, ast.Constant) and type(p.value) is int]
    return numbers and (*span(number := chance.choice(numbers)), str(number.value + 1))


def endless_loop(node, body, chance):
    return before(body[0], "tries_ = 0", "while tries_ < 3:", "    tries_ *= 2")


def memory_hog(node, body, chance):
    return before(body[0], "held_ = []", "while True:", "    held_.append(b'x' * 2**25)")


def deleted(node, body, chance):
    return None if node.decorator_list else (*span(node), "pass")


def skipped(node, body, chance):
    return before(body[0], "import unittest", "raise unittest.SkipTest('later')")


def unimplemented(node, body, chance):
    return *span(body[0], body[-1]), "raise NotImplementedError"


def emptied(node, body, chance):
    return *span(body[0], body[-1]), "pass"


def private_names(ground, chance):
    """The private functions of the sources whose name nothing else bears, in random order."""
    symbols = [(path, s.kind, s.name.rpartition(".")[2]) for path, s in ground.index.symbols()]
    defined = Counter(word for _, _, word in symbols)
    words = [
        word
        for path, kind, word in symbols
        if path in ground.sources and kind in ("function", "method") and defined[word] == 1
        if re.match("_[^_]", word)
    ]
    return chance.sample(words, len(words))


def missing_one(ground, tree, chance, new, old):
    """The tree with one call in the sources spelt the old way again, and its file."""
    calls = [
        (path, node.func)
        for path in ground.sources
        if new in text_of(tree, path)
        for node in ast.walk(ast.parse(text_of(tree, path)))
        if isinstance(node, ast.Call) and new in (getattr(node.func, n, "") for n in ("id", "attr"))
    ]
    if not calls:
        return None, None
    path, callee = chance.choice(calls)
    line, end = span(callee)[1]
    return spliced(tree, path, (line, end - len(new)), (line, end), old), path


def missed_caller(forbidden):
    """Workers rename a private function and miss one call, which the canon may forbid."""

    def seed_one(ground, chance, seed):
        for word in private_names(ground, chance):
            users, new = ground.index.containing(word), f"{word}_now"
            # With no decision, a call in another segment would be nobody's fault in particular.
            if not forbidden and len({ground.owners[path] for path in users}) > 1:
                continue
            tree = harmless_edits(ground, ground.index.snapshot, seed)
            texts = {path: whole_word(word).sub(new, text_of(tree, path)) for path in users}
            tree = tree.changed({path: File(text.encode()) for path, text in texts.items()})
            tree, path = missing_one(ground, tree, chance, new, word)
            if tree:
                canon = Canon()
                for pattern in (f"{word}($$$)", f"$X.{word}($$$)") if forbidden else ():
                    canon = canon.appended(Forbid(pattern=pattern))
                return Fault(path, word, tree, carry_out(canon.active, ground.index), forbidden)
        raise LookupError("no private function is called")

    return seed_one


KINDS = {
    "missed caller": [missed_caller(forbidden=False), missed_caller(forbidden=True)],
    "wrong signature": [seeder(extra_parameter), seeder(swapped_parameters)],
    "changed behaviour": [seeder(negated_condition), seeder(lost_result), seeder(off_by_one)],
    "endless loop": [seeder(endless_loop)],
    "memory hog": [seeder(memory_hog)],
    "lost test": [seeder(deleted, in_tests=True), seeder(skipped, in_tests=True)],
    "placeholder": [seeder(unimplemented), seeder(emptied)],
}
