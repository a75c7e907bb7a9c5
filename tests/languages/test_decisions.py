"""Decisions that workers carry out: what is refused, and what the audit finds."""

import json

import pytest

from canon import engine
from canon.decisions import DECISION
from canon.log import Line
from segmenters.errors import BadInput
from segmenters.index import Index
from swarm.cli import run_command_line
from tests.canon.runs import carry_out
from tests.languages.sources import SHOP, STORE, edited
from tests.trees import snapshot_of, write_tree


def line(kind, target, to=None, **more):
    return {"kind": kind, "target": target, **({"to": to} if to else {}), **more}


def carried(files, *decisions):
    lines = [Line(f"d{n}", DECISION.validate_python(d)) for n, d in enumerate(decisions, 1)]
    return carry_out(lines, Index(snapshot_of(files)))


def audited(files, decisions, *edits):
    """The places of violations and of doubts, after the program's share and these edits."""
    progress = carried(files, *decisions)
    texts = {path: file.data for path, file in progress.index.snapshot.items()}
    found = engine.audit(progress.lines, Index(snapshot_of(edited(texts, *edits))))
    return {f.place for f in found.violations}, {f.place for f in found.uncertain}


RENAMED = (
    ("src/tax.js", "rate", "vat"),
    ("src/till.js", "rate", "vat"),
    ("src/report.js", "tax.rate", "tax.vat"),
)


def test_a_rename_is_sought_through_imports_and_spares_look_alikes():
    files = {
        **SHOP,
        "src/index.js": 'export * from "./tax.js";',
        "far.cjs": 'const { rate: r } = require("./src");\nrequire("./src/tax").rate();\nr.rate;',
        "own.js": 'import x from "lib";\nfunction rate() { x.rate }\nrate();',
        "scopes.js": """
            import { rate } from "./src/tax.js";
            function a() { if (1) { var rate; } rate; }
            function b([{ x: rate = 1 }]) { return rate }
            try {} catch (rate) { rate }
            function c() { { let rate; } return { rate } }
        """,
        "README.md": "The rate is high.\nCall `rate()`.\n",
        "CHANGELOG.md": "Added `rate()`.\n",
    }
    sure, doubts = audited(files, [line("rename", "src/tax.js:rate", "vat")])
    assert sure == {
        *("src/tax.js:1", "src/till.js:1", "src/till.js:4", "src/report.js:3"),
        *("far.cjs:1", "far.cjs:2", "scopes.js:1", "scopes.js:5"),
    }
    assert doubts == {"README.md:2"}


@pytest.mark.parametrize("forgotten", [None, *range(len(RENAMED))])
def test_each_leftover_of_a_rename_is_found(forgotten):
    edits = [edit for at, edit in enumerate(RENAMED) if at != forgotten]
    sure, doubts = audited(SHOP, [line("rename", "rate", "vat")], *edits)
    expected = set() if forgotten is None else {RENAMED[forgotten][0]}
    assert ({place.partition(":")[0] for place in sure}, doubts) == (expected, set())


def test_an_alias_that_keeps_the_old_name_is_a_doubt():
    alias = ("src/till.js", "{ rate }", "{ vat as rate }")
    found = audited(SHOP, [line("rename", "rate", "vat")], RENAMED[0], RENAMED[2], alias)
    assert found == (set(), {"src/till.js:1"})


def test_uses_of_a_member_are_doubts():
    files = {
        "a.ts": "export class Cart {\n  total() {}\n}\n",
        "b.ts": 'import os from "os";\nos.total;\nlet total = thing.total();\n',
    }
    assert audited(files, [line("rename", "Cart.total", "sum")]) == ({"a.ts:2"}, {"b.ts:3"})


def test_a_parameter():
    rename = [line("rename", "rate(region)", "area")]
    assert audited(SHOP, rename)[0] == {"src/tax.js:1"}
    assert audited(SHOP, rename, ("src/tax.js", "(region)", "(area)"))[0] == {"src/tax.js:2"}
    assert audited(SHOP, rename, ("src/tax.js", "region", "area")) == (set(), set())


def test_a_go_rename_knows_packages_and_scopes():
    more = """
        package tax

        var a = Rate("x")
        func b(Rate int) int { return Rate }
        func c() { Rate := Rate("y"); _ = Rate }
        func d() { for _, Rate := range x { _ = Rate } }
    """
    files = {**STORE, "tax/more.go": more, "other/o.go": "package other\nfunc Rate() { Rate() }"}
    sure, _ = audited(files, [line("rename", "tax.Rate", "VAT")])
    assert sure == {"tax/tax.go:3", "tax/more.go:3", "tax/more.go:5", "till/till.go:8"}


def test_a_move_within_a_go_package_concerns_no_user():
    assert audited(STORE, [line("move", "tax/tax.go:Rate", "base.go")]) == (
        {"tax/tax.go:3", "tax/base.go"},
        set(),
    )


def test_a_rename_and_then_a_move_have_one_net_effect():
    canon = [line("rename", "rate", "vat"), line("move", "src/tax.js:vat", "vat.js")]
    body = 'export function rate(region) {\n  return region === "EU" ? 2 : 1;\n}\n'
    moved = [("src/tax.js", body, ""), ("src/vat.js", "", body.replace("rate", "vat"))]
    assert "src/vat.js" in audited(SHOP, canon)[0]
    assert audited(SHOP, canon, *moved, *RENAMED[1:])[0] == {"src/till.js:1", "src/report.js:3"}
    imports = [(path, "./tax.js", "./vat.js") for path in ("src/till.js", "src/report.js")]
    assert audited(SHOP, canon, *moved, *RENAMED[1:], *imports) == (set(), set())


def test_the_program_moves_files_and_workers_mend_imports():
    files = {**SHOP, "README.md": "See src/till.js."}
    canon = [line("move_module", "till.js", "lib/till.js")]
    assert audited(files, canon) == ({"lib/till.js:1", "test/till.test.js:4"}, {"README.md:1"})
    edits = [("lib/till.js", "./tax", "../src/tax"), ("test/till.test.js", "src/till", "lib/till")]
    assert audited(SHOP, canon, *edits) == (set(), set())
    assert audited(STORE, [line("move_module", "tax", "internal/tax")])[0] == {"till/till.go:3"}
    assert audited(SHOP, [line("remove", "src/report.js")])[0] == {"test/till.test.js:3"}


def test_an_interface_checks_the_header_and_counts_arguments():
    go = [line("interface", "tax.Rate", stub="func Rate(region string, year int) int")]
    assert audited(STORE, go)[0] == {"tax/tax.go:3", "till/till.go:8"}
    edits = ("tax/tax.go", "string)", "string,\n\tyear int,\n)"), ("till/till.go", '")', '", 1)')
    assert audited(STORE, go, *edits) == (set(), set())
    # Plain JavaScript may leave an argument out, but has no use for one too many.
    calls = {"src/till.js:4", "src/report.js:3"}
    more = [line("interface", "rate", stub="export function rate(region, year) { ... }")]
    assert audited(SHOP, more) == ({"src/tax.js:1"}, calls)
    assert audited(SHOP, [line("interface", "rate", stub="function rate()")])[0] > calls


def test_an_interface_of_a_new_method_follows_a_later_rename():
    files = {"a.ts": "export class A {}\n"}
    canon = [line("interface", "a.ts:A.m", stub="m(a: A): void;"), line("rename", "A", "B")]
    done = ("a.ts", "A {}", "B { m(a: B): void {} }")
    assert audited(files, canon, done) == (set(), set())


@pytest.mark.parametrize(
    ("decisions", "said"),
    [
        ([line("rename", "src/tax.js:rat", "x")], "Nearest: src/tax.js:rate"),
        ([line("rename", "rate", "ZERO")], "taken"),
        ([line("rename", "tax.Rate", "base")], "taken, by tax/base.go"),
        ([line("rename", "rate", "class")], "not a name"),
        ([line("rename", "rate(zone)", "area")], "no parameter"),
        ([line("rename", "rate", "vat"), line("rename", "ZERO", "rate")], "second run"),
        ([line("rename", "rate", "vat"), line("remove", "src/tax.js:rate")], "earlier line"),
        ([line("move", "rate", "tax/base.go")], "not a file in the language"),
        ([line("move", "rate", "../out.js")], "not inside"),
        ([line("move_module", "src/tax.js", "src/till.js")], "exists"),
        ([line("move_module", "tax/tax.go", "till/tax.go")], "a folder is a package"),
        ([line("add_parameter", "rate", parameter="a")], "`interface`"),
        ([line("interface", "rate", stub="function other()")], "does not define"),
        ([line("interface", "rate", stub="def rate(a): ...")], "not a header"),
    ],
)
def test_refusals(decisions, said):
    with pytest.raises(BadInput, match=said):
        carried({**SHOP, **STORE}, *decisions)


def test_a_name_that_python_has_too_means_pythons():
    progress = carried({**SHOP, "a.py": "def rate(): ...\n"}, line("rename", "rate", "vat"))
    assert progress.lines[0].decision.target == "a.py:rate"


def test_patterns():
    rewrite = {"kind": "rewrite", "language": "go", "pattern": "len($X)", "to": "size($X)"}
    assert "size(region)" in carried(STORE, rewrite).index.content("tax/tax.go")
    forbid = {"kind": "forbid", "language": "javascript", "pattern": "$A === $B"}
    assert audited(SHOP, [forbid]) == ({"src/tax.js:2"}, set())


@pytest.mark.parametrize(("edits", "code"), [((), 1), (RENAMED[:2], 1), (RENAMED, 0)])
def test_check_takes_a_canon_as_it_was_written_for_the_old_tree(tmp_path, edits, code):
    root = write_tree(tmp_path / "shop", edited(SHOP, *edits))
    (tmp_path / "canon.jsonl").write_text(json.dumps(line("rename", "rate", "vat")))
    assert run_command_line(["check", str(root), "--canon", str(tmp_path / "canon.jsonl")]) == code
