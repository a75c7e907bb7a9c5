import pytest

from sandboxes.interpreters import PythonWish, host_python
from sandboxes.protocol import SetupFailed
from sandboxes.results import COMMAND_CASE
from tests.sandboxes.runs import detail, run_once, statuses

pytestmark = pytest.mark.anyio

NEEDS = {"requirements-test.txt": "pytest\npytest-xdist\n"}
MIXED = {
    "pytest.ini": """
        [pytest]
        addopts = -x --tb=no --color=yes -p no:cacheprovider
        filterwarnings = error
    """,
    "shop.py": "def total():\n    raise ValueError('no total')\n",
    "tests/test_broken.py": "import missing_module\n",
    "tests/test_absent.py": "import pytest\npytest.importorskip('missing_module')\n",
    "tests/test_all.py": """
        import pytest, shop
        @pytest.fixture
        def bad(): raise OSError
        @pytest.fixture
        def untidy():
            yield
            raise OSError
        def test_fails(): shop.total()
        def test_set_up(bad): pass
        def test_tear_down(untidy): pass
        @pytest.mark.skip(reason="later")
        def test_skipped(): pass
        @pytest.mark.xfail
        def test_expected(): assert 0
        class TestCart:
            @pytest.mark.parametrize("x", ["a::b", __file__])
            def test_total(self, x): pass
    """,
}
EXPECTED = {
    "tests/test_absent.py": "skipped",
    "tests/test_broken.py": "error",
    "tests/test_all.py::test_fails": "failed",
    "tests/test_all.py::test_set_up": "error",
    "tests/test_all.py::test_tear_down": "error",
    "tests/test_all.py::test_skipped": "skipped",
    "tests/test_all.py::test_expected": "skipped",
    "tests/test_all.py::TestCart::test_total[a::b]": "passed",
    "tests/test_all.py::TestCart::test_total[tests/test_all.py]": "passed",
}


async def run_pytest(files, **settings):
    return await run_once(NEEDS | files, **settings)


async def test_every_outcome_whatever_the_configuration_says(options):
    run = await run_once(NEEDS | MIXED, options)
    assert statuses(run) == EXPECTED
    assert run.finished
    assert run.caveats == ()
    assert "\nshop.py:2: in total" in detail(run, "test_fails")
    assert "later" in detail(run, "test_skipped")
    assert "swarm" not in detail(run, "test_broken.py")
    assert "\x1b" not in run.output + detail(run, "test_fails")


@pytest.mark.parametrize("test", ["pytest -n 2 --maxfail=1", "cd tests && PYTHONPATH=.. pytest -q"])
async def test_a_given_command_is_still_itemised(test):
    run = await run_pytest(MIXED, test=test)
    assert statuses(run) == EXPECTED
    assert run.finished
    assert "tests/test_all.py:8: in test_fails" in detail(run, "test_fails")
    assert run.loaded == ("shop.py", "tests/test_all.py")


@pytest.mark.slow
async def test_the_oldest_python():
    try:
        host_python(PythonWish("<3.7"))
    except SetupFailed:
        pytest.skip("this machine has no Python 3.6")
    run = await run_once(MIXED | {".python-version": "3.6"})
    assert "Python 3.6" in run.output
    assert statuses(run) == EXPECTED


async def test_only_takes_files_and_ids_in_any_number():
    only = ["tests/test_all.py::TestCart::test_total", "./tests/test_absent.py"]
    only += [f"tests/test_all.py::test_gone_{number}" for number in range(60_000)]
    run = await run_pytest(MIXED, only=only)
    assert statuses(run) == {k: v for k, v in EXPECTED.items() if "Cart" in k or "absent" in k}
    assert run.finished


async def test_a_failed_subtest_fails_its_test():
    tests = """
        import unittest
        class T(unittest.TestCase):
            def test_one_fails(self):
                for n in range(3):
                    with self.subTest(n): self.assertNotEqual(n, 1)
        def test_fixture(subtests):
            with subtests.test(): assert 0
    """
    assert list(statuses(await run_pytest({"test_a.py": tests})).values()) == ["failed"] * 2


@pytest.mark.parametrize(
    ("files", "test", "expected"),
    [
        ({"test_b.py": "import os; os._exit(0)"}, None, {"test_b.py": "error"}),
        ({"conftest.py": "import missing"}, None, {"conftest.py": "error"}),
        (
            {"test_b.py": "import pytest\ndef test_b(): pytest.exit('', returncode=0)"},
            None,
            {"test_a.py::test_a": "passed", "test_b.py::test_b": "failed"},
        ),
        (
            {"test_b.py": "import os\ndef test_b(): os._exit(0)"},
            "pytest -n 1",
            {"test_a.py::test_a": "passed", "test_b.py::test_b": "failed"},
        ),
        ({}, "pytest --collect-only", {COMMAND_CASE: "error"}),
        ({}, "pytest --no-such-flag", {COMMAND_CASE: "error"}),
    ],
)
async def test_a_run_that_is_cut_short_is_never_green(files, test, expected):
    run = await run_pytest({"test_a.py": "def test_a(): pass", **files}, test=test)
    assert statuses(run) == expected
    assert not run.finished


async def test_a_failure_beside_pytest_is_not_lost():
    run = await run_pytest({"test_a.py": "def test_a(): pass"}, test="pytest && false")
    assert statuses(run) == {"test_a.py::test_a": "passed", COMMAND_CASE: "failed"}


async def test_a_pytest_that_a_test_starts_reports_nothing():
    tests = """
        import subprocess, sys, pytest
        def test_outer(tmp_path):
            (tmp_path / "test_inner.py").write_text("def test_inner(): assert 0")
            assert pytest.main([str(tmp_path)]) == 1
            assert subprocess.call([sys.executable, "-m", "pytest", tmp_path]) == 1
            assert subprocess.call([sys.executable, "-m", "pytest", tmp_path], env={}) == 1
    """
    assert statuses(await run_pytest({"test_a.py": tests})) == {"test_a.py::test_outer": "passed"}


async def test_loaded_holds_only_what_a_passing_test_imports():
    used = ["shared", "deep", "lazy", "dynamic", "script", "fixture", "warns"]
    unused = ["failing_only", "failing_lazy", "never", "guarded", "other_fixture", "failing_script"]
    files = {f"app/{name}.py": "" for name in ["__init__", *used, *unused]} | {
        "app/shared.py": "from . import deep\nif False:\n    from . import guarded\n",
        "app/warns.py": "import warnings\nwarnings.warn('old', stacklevel=2)\n",
        "tests/conftest.py": "import app.fixture",
        "tests/a/conftest.py": "import app.other_fixture",
        "tests/a/test_first.py": """
            import subprocess, sys
            from app import shared, failing_only, guarded
            def test_fails():
                from app import lazy, failing_lazy
                subprocess.run([sys.executable, "-m", "app.failing_script"])
                assert 0
        """,
        "tests/b/test_second.py": """
            import importlib, subprocess, sys, pytest
            import app.shared
            def test_passes():
                from app import lazy
                importlib.import_module("app.dynamic")
                subprocess.run([sys.executable, "-m", "app.script"], check=True)
                with pytest.warns(UserWarning) as caught:
                    import app.warns
                assert caught[0].filename == __file__
        """,
    }
    run = await run_pytest(files)
    expected = [f"app/{name}.py" for name in ["__init__", *used]]
    assert set(run.loaded) == {*expected, "tests/conftest.py", "tests/b/test_second.py"}


async def test_a_file_that_is_only_linted_is_not_loaded():
    linter = """
        import pytest
        class Lint(pytest.Item):
            def runtest(self): pass
        class Linted(pytest.File):
            def collect(self): yield Lint.from_parent(self, name="lint")
        def pytest_collect_file(file_path, parent):
            if file_path.name == "shop.py": return Linted.from_parent(parent, path=file_path)
    """
    run = await run_pytest({"conftest.py": linter, "shop.py": ""})
    assert (statuses(run), run.loaded) == ({"shop.py::lint": "passed"}, ("conftest.py",))


async def test_a_copy_from_elsewhere_is_a_caveat():
    tests = """
        import sys
        def test_a(tmp_path):
            (tmp_path / "shop.py").write_text("")
            sys.path.insert(0, str(tmp_path))
            import shop
    """
    run = await run_pytest({"shop.py": "", "test_a.py": tests})
    assert "imported shop from" in run.caveats[0]
    assert run.loaded == ("test_a.py",)
