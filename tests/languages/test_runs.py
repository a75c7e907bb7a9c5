"""`npm test` and `go test` in a sandbox, and when a change may be called verified."""

import json
import os
import re
import subprocess

import anyio
import pytest

from sandboxes.opening import open_runner
from sandboxes.options import SandboxOptions
from sandboxes.toolchains.finding import find_suites
from swarm.cli import run_command_line
from tests.languages.sources import SHOP, STORE, edited, needs
from tests.loopback import SPECS, Loopback
from tests.trees import snapshot_of, write_tree

PYTHON = {"test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"}


def go_cache():
    """Compiling the standard library anew would take most of these tests' time."""
    return subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()


def run_tests(*trees, only=None, timeout=None, **options):
    async def run():
        async with open_runner(SandboxOptions("local", **options)) as runner:
            return [
                await runner.run(snapshot_of(tree), owner="s1", only=only, timeout=timeout)
                for tree in trees
            ]

    return anyio.run(run)


def statuses(run):
    return {case.id: case.status for case in run.cases}


def package(script, **more):
    return json.dumps({"scripts": {"test": script}, **more})


JEST = package("jest", devDependencies={"jest": "*"})


@pytest.mark.parametrize(
    ("files", "commands", "installs"),
    [
        (SHOP, ["npm test"], []),
        ({**STORE, "web/package.json": JEST}, ["go test ./...", "cd ./web && npm test"], ["node"]),
        ({**STORE, "go.mod": "module a\nrequire b.test/b v1.0.0"}, ["go test ./..."], ["go"]),
        ({**PYTHON, **SHOP}, ["npm test"], []),
        ({**PYTHON, "package.json": JEST}, [], []),
        ({**PYTHON, "package.json": package("grunt")}, [], []),
        ({"package.json": package('echo "Error: no test specified" && exit 1')}, [], []),
        ({"examples/a/package.json": JEST, "package.json": "{"}, [], []),
    ],
)
def test_detection(files, commands, installs):
    found = find_suites(snapshot_of(files), SandboxOptions("local"))
    assert [suite.command for suite in found.chosen] == commands
    assert [tool for tool, _ in found.installs] == installs


@needs("npm")
def test_node_reports_each_test_and_what_it_loaded():
    more = {"test/helper.js": 'import "../src/idle.js";', "src/idle.js": ""}
    good, wrong, broken = run_tests(
        {**SHOP, **more, **PYTHON},
        edited(SHOP, ("src/tax.js", "? 2", "? 3")),
        edited(SHOP, ("src/tax.js", "rate", "vat")),
    )
    assert statuses(good) == {
        "test_a.py::A::test_a": "passed",
        "test/helper.js": "passed",
        "test/till.test.js::till::rings": "passed",
        "test/till.test.js::till::refunds": "skipped",
    }
    assert {path for path in good.loaded if "src" in path} == {p for p in SHOP if "src" in p}
    assert (wrong.cases[0].status, wrong.loaded, wrong.finished) == ("failed", (), True)
    assert "test/till.test.js:8" in wrong.cases[0].detail
    assert statuses(broken) == {"test/till.test.js": "error"}
    assert "export named 'rate'" in broken.cases[0].detail


@needs("npm")
def test_a_runner_that_reports_no_tests_counts_by_its_exit_code():
    (run,) = run_tests({"package.json": package("node a.js"), "a.js": ""})
    assert (statuses(run), run.itemised, run.loaded) == ({"(test command)": "passed"}, False, None)


def test_a_suite_that_cannot_start_leaves_pythons_results_standing():
    (run,) = run_tests({**PYTHON, "package.json": package("./absent/jest")})
    assert (statuses(run), run.setup_error) == ({"test_a.py::A::test_a": "passed"}, None)
    assert "`npm test`" in run.warnings[0]


@pytest.mark.parametrize(
    ("language", "path", "text"),
    [("js", "a.js", "f(1);\n"), ("rust", "a.rs", "fn a() { f(1); }\n")],
)
def test_pythons_tests_verify_no_rewrite_in_another_language(swarm, language, path, text):
    rewrite = {"kind": "rewrite", "language": language, "pattern": "f($A)", "to": "g($A)"}
    result = swarm({**PYTHON, path: text}, [rewrite], [])
    assert result["missing"] == [f"No test ran in the language of {path}."]


@needs("npm")
@pytest.mark.parametrize("script", ["node --test", "node a.test.js"])
def test_nodes_tests_verify_a_change_to_javascript_and_none_to_python(swarm, script):
    files = {
        "package.json": package(script),
        "a.test.js": 'require("node:test")("a", () => {})',
        "a.js": "f(1);\n",
        "tool.py": "def old():\n    return 1\n",
    }
    rewrite = {"kind": "rewrite", "language": "js", "pattern": "f($A)", "to": "g($A)"}
    result = swarm(files, [rewrite, {"kind": "rename", "target": "old", "to": "new"}], [])
    assert result["missing"] == ["No test ran in the language of tool.py."]


@needs("npm")
def test_dependencies_are_installed_and_run_no_script():
    files = {
        "package.json": package("node --test --test-reporter=dot", workspaces=["lib"]),
        "lib/package.json": '{"name": "lib", "version": "1.0.0", "scripts": {"install": "false"}}',
        "lib/index.js": "exports.a = 1",
        "a.test.js": 'require("node:test")("a", () => require("lib").a.toFixed())',
    }
    (run,) = run_tests(files, env={"npm_config_offline": "true"})
    assert (statuses(run), run.loaded) == (
        {"a.test.js::a": "passed"},
        ("a.test.js", "lib/index.js"),
    )


@pytest.mark.parametrize("runner", [pytest.param(r, marks=needs(r)) for r in ("jest", "mocha")])
def test_jest_and_mocha(runner):
    files = {
        "package.json": package(runner),
        "a.js": "exports.a = 1;",
        "test/a.test.js": """
            const { a } = require("../a");
            describe("a", () => {
              it("is one", () => require("assert").equal(a, 1));
              it("is one", () => {});
              it.skip("waits", () => {});
            });
        """,
    }
    env = {"NODE_PATH": os.environ.get("NODE_PATH", "")}
    good, bad = run_tests(files, {**files, "a.js": "exports.a = 2;"}, env=env)
    assert statuses(good) == {
        "test/a.test.js::a::is one": "passed",
        "test/a.test.js::a::is one[2]": "passed",
        "test/a.test.js::a::waits": "skipped",
    }
    assert "a.js" in good.loaded
    assert (bad.cases[0].status, bad.loaded, bad.finished) == ("failed", (), True)


@needs("go")
def test_go_reports_each_test_and_what_was_linked():
    more = {"tax/never.go": "//go:build never\n\npackage tax\n", "idle/idle.go": "package idle\n"}
    good, wrong, broken, panics = run_tests(
        {**STORE, **more},
        edited(STORE, ("tax/base.go", "0", "1")),
        edited(STORE, ("till/till.go", "tax.Rate", "tax.VAT")),
        edited(STORE, ("tax/tax.go", "\treturn", "\t_ = region[9]\n\treturn")),
        env={"GOCACHE": go_cache()},
    )
    tests = ["till/till_test.go::TestRing", "till/till_test.go::TestRing[three]"]
    assert statuses(good) == dict.fromkeys(tests, "passed")
    assert set(good.loaded) == STORE.keys() - {"go.mod"}
    assert statuses(wrong) == dict.fromkeys(tests, "failed")
    assert (wrong.cases[1].detail, wrong.loaded) == ("till/till_test.go:8: got 9", ())
    assert statuses(broken) == {"till": "error"}
    assert broken.cases[0].detail.startswith("till/till.go:8:")
    assert (panics.finished, "tax/tax.go:4" in panics.cases[0].detail) == (False, True)


@pytest.fixture
def swarm(tmp_path, capsys, monkeypatch):
    """Runs a canon with workers who write each file as the last of `stages` that it has reached."""

    def run(files, decisions, *stages, flags=("--sandbox", "local")):
        def model(system, prompt):
            if "Set the work up" in system:
                return json.dumps({"segments": "none", "decisions": decisions})
            if "This is a round" in system:
                return json.dumps({"proposals": [], "work": ""})
            texts = edited(files, *stages[-1 if "did not fail before" in prompt else 0])
            shown = re.findall(r'<file path="(.+?)"', prompt)
            shown += [p for p in texts.keys() - files if f"{p}:Ring, which is not" in prompt]
            written = [{"path": path, "content": texts[path]} for path in shown]
            return json.dumps({"files": written, "summary": ""})

        root = write_tree(tmp_path / "source", files)
        (tmp_path / "canon.jsonl").write_text("\n".join(map(json.dumps, decisions)))
        monkeypatch.chdir(tmp_path)
        with Loopback(model) as server:
            for name, value in server.keys.items():
                monkeypatch.setenv(name, value)
            common = ["--json", "--segment-tokens", "1", "--model", SPECS["gemini"]]
            given = () if "--task" in flags else ("--canon", "canon.jsonl")
            run_command_line([str(root), *given, *common, *flags])
        return json.loads(capsys.readouterr().out)

    return run


RENAME = [{"kind": "rename", "target": "rate", "to": "vat"}]
RENAMED = [
    ("src/tax.js", "rate", "vat"),
    ("src/till.js", "rate", "vat"),
    ("src/report.js", "tax.rate", "tax.vat"),
]


@needs("npm")
@pytest.mark.slow
def test_a_regression_is_healed_and_the_rename_verified(swarm):
    flags = ("--sandbox", "local", "--task", "Call the rate `vat`.")
    result = swarm(SHOP, RENAME, [*RENAMED, ("src/tax.js", "? 2", "? 3")], RENAMED, flags=flags)
    assert (result["status"], result["tests"]["final"]["passed"]) == ("verified", 1)


@needs("npm")
def test_a_file_that_no_test_loads_leaves_it_unverified(swarm):
    files = {**SHOP, "src/idle.js": 'export { rate } from "./tax.js";\n'}
    result = swarm(files, RENAME, [*RENAMED, ("src/idle.js", "rate", "vat")])
    assert result["status"] == "unverified"
    assert "No passing test loads src/idle.js" in json.dumps(result)


@pytest.mark.parametrize(
    ("imported", "doubts"),
    [
        ('import { ring } from "../lib/till.js";', []),
        ("const ring = () => 6;", ["test/till.test.js"]),
    ],
)
def test_a_test_may_follow_a_move_but_not_swap_what_it_tests(swarm, imported, doubts):
    move = [{"kind": "move_module", "target": "src/till.js", "to": "lib/till.js"}]
    edits = [
        ("lib/till.js", "", edited(SHOP)["src/till.js"].replace("./tax", "../src/tax")),
        ("test/till.test.js", 'import { ring } from "../src/till.js";', imported),
    ]
    result = swarm(SHOP, move, edits, flags=("--sandbox", "none"))
    assert (result["violations"], [f["path"] for f in result["uncertain"]]) == ([], doubts)


@needs("go")
def test_a_go_function_moves_to_a_new_package(swarm):
    move = [{"kind": "move", "target": "till.Ring", "to": "cash/cash.go"}]
    body = 'func Ring(price int) int {\n\treturn price * tax.Rate("EU")\n}\n'
    imported = 'import "example.test/store/tax"\n'
    edits = [
        ("till/till.go", body, ""),
        ("till/till.go", imported, ""),
        ("cash/cash.go", "", f"package cash\n\n{imported}\n{body}"),
        ("till/till_test.go", " Ring(", " cash.Ring("),
        ("till/till_test.go", '"testing"', '"testing"\nimport "example.test/store/cash"'),
    ]
    flags = ("--sandbox", "local", "--env", f"GOCACHE={go_cache()}")
    assert swarm(STORE, move, edits, flags=flags)["status"] == "verified"


@pytest.mark.parametrize(
    ("edit", "where", "check"),
    [
        (("src/till.js", "price * ", "ZERO * "), "violations", "undefined"),
        (("src/till.js", "./tax.js", "./vat.js"), "violations", "import"),
        (("test/till.test.js", 'assert.equal(line(), "1");', ""), "violations", "cheating"),
        (("test/till.test.js", ", 6)", ", 9)"), "uncertain", "expectation"),
        (("src/report.js", "const scaled", "const other"), "uncertain", "vanished"),
        (("package.json", "node --test", "true"), "uncertain", "weakening"),
    ],
)
def test_what_reading_finds(swarm, edit, where, check):
    flags = ("--sandbox", "none", "--segment-tokens", "9000", "--max-retries", "1")
    result = swarm(SHOP, RENAME, [*RENAMED, edit], flags=flags)
    assert [(f["path"], f["check"]) for f in result[where]] == [(edit[0], check)]
