"""Environments that are really built. Packages come from a folder made here, or from the index."""

import io
import json
import os
import tarfile
import zipfile

import pytest

from sandboxes import SandboxOptions, open_runner
from sandboxes.box import Blob
from sandboxes.build_inputs import left_output
from sandboxes.container import archive
from sandboxes.engine import engine
from sandboxes.environment import RECORD
from sandboxes.protocol import SandboxUnavailable
from sandboxes.workspace import Contents
from tests.images import base_image
from tests.sandboxes.runs import run_once, statuses
from tests.trees import as_bytes, snapshot_of

pytestmark = pytest.mark.anyio

# A build backend with no requirements. It notes where it ran, and builds NAME from NAME.py.
BACKEND = """
import os, socket, zipfile
try:
    open({witness!r}, "w").close()
except OSError:
    pass

def build(folder, files):
    name = "{name}-1.0-py3-none-any.whl"
    metadata = "Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n"
    files["{name}-1.0.dist-info/METADATA"] = metadata
    files["{name}-1.0.dist-info/WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n"
    files["{name}-1.0.dist-info/RECORD"] = ""
    files["{name}_built.py"] = "USER = %r; ROUTES = %r" % (os.getuid(), routes())
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
    return name

def routes():
    return open("/proc/net/route").readlines()[1:] if os.path.exists("/proc/net/route") else []

def build_wheel(folder, config_settings=None, metadata_directory=None):
    return build(folder, dict())

build_editable = build_wheel
"""
IN_TREE = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def check(*lines):
    body = "".join(f"        {line}\n" for line in lines)
    return f"import unittest\nclass T(unittest.TestCase):\n    def test(self):\n{body}"


def add_wheel(index, name, version, requires=()):
    info = f"{name}-{version}.dist-info"
    headers = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    with zipfile.ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = {version!r}")
        wheel.writestr(
            f"{info}/METADATA", "\n".join(headers + [f"Requires-Dist: {r}" for r in requires])
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(
            f"{info}/RECORD", f"{name}.py,,\n{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,"
        )


def add_archive(index, name, files):
    with tarfile.open(index / f"{name}-1.0.tar.gz", "w:gz") as tar:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"{name}-1.0/{path}")
            entry.size = len(as_bytes(text))
            tar.addfile(entry, io.BytesIO(as_bytes(text)))


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only place where the host's pip finds packages."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    add_archive(folder, "wheel", {"PKG-INFO": ""})  # by which Swarm sees that an index answers
    for version in ("1.0", "2.0", "3.0"):
        add_wheel(folder, "dep", version)
    return folder


def passed(run):
    assert set(statuses(run).values()) == {"passed"}, run.cases
    return run


@pytest.mark.slow
async def test_a_changed_manifest_gets_its_own_environment(index):
    def source(wanted, expected):
        return snapshot_of(
            {
                "pyproject.toml": f'[project]\ndependencies = ["{wanted}"]\n',
                "uv.lock": '[[package]]\nname = "dep"\nversion = "1.0"\n',
                "test_it.py": check(f"import dep; assert dep.VERSION == '{expected}'"),
            }
        )

    said = []
    options = SandboxOptions("local", notify=said.append)
    async with open_runner(options) as runner:
        assert passed(await runner.run(source("dep", "1.0"), owner="a")).warnings == ()
        edited = passed(await runner.run(source("dep>=2,<3", "2.0"), owner="a"))
        assert "uv.lock is stale" in edited.warnings[0]
        assert edited.caveats == ()
    async with open_runner(options) as runner:
        passed(await runner.run(source("dep", "1.0"), owner="a"))
    assert said == ["Building the test environment"] * 2


@pytest.mark.slow
async def test_old_versions_from_setup_are_a_caveat(index):
    files = {"requirements.txt": "dep>=2", "test_it.py": check("import dep")}
    run = passed(await run_once(files, setup="pip install dep==1.0"))
    assert run.caveats == ("The source asks for dep>=2, but its tests ran on 1.0.",)


@pytest.mark.slow
async def test_a_dependency_that_does_not_exist_is_a_setup_error(index):
    files = {"pyproject.toml": '[project]\ndependencies = ["dep>9"]', "test_it.py": check("pass")}
    assert "satisfies dep>9" in (await run_once(files)).setup_error


@pytest.mark.slow
async def test_no_index_at_all_is_the_machines_fault(index):
    (index / "wheel-1.0.tar.gz").unlink()
    with pytest.raises(SandboxUnavailable, match="package index"):
        await run_once({"requirements.txt": "absent", "test_it.py": check("pass")})


@pytest.mark.docker
async def test_builds_run_in_the_container_with_no_network(index, tmp_path):
    witness = str(tmp_path / "ran-on-the-host")
    backend = {name: BACKEND.format(name=name, witness=witness) for name in ("shop", "unbuilt")}
    add_archive(index, "unbuilt", {"pyproject.toml": IN_TREE, "backend.py": backend["unbuilt"]})
    files = {
        "pyproject.toml": f'{IN_TREE}[project]\nname = "shop"\n',
        "requirements.txt": "unbuilt",
        "backend.py": backend["shop"],
        "test_it.py": check(
            "import shop_built as a, unbuilt_built as b",
            "self.assertEqual([a.USER, b.USER, a.ROUTES, b.ROUTES], [65534, 65534, [], []])",
        ),
    }
    run = passed(await run_once(files, SandboxOptions("docker", image=base_image())))
    assert run.caveats == ()
    assert not (tmp_path / "ran-on-the-host").exists()


@pytest.mark.docker
@pytest.mark.slow
async def test_a_container_fetches_what_the_host_cannot(index, monkeypatch, tmp_path):
    wheel = "dep-1.0-py3-none-any.whl"
    with engine() as client:
        maker = client.containers.create(base_image(), ["true"])
        maker.put_archive("/", archive({f"index/{wheel}": Blob((index / wheel).read_bytes())}))
        image = maker.commit(changes="ENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/index")
        maker.remove()
        monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
        try:
            files = {"requirements.txt": "dep", "test_it.py": check("import dep")}
            passed(await run_once(files, SandboxOptions("docker", image=image.id)))
        finally:
            for made in client.images.list("swarm-environment", filters={"since": image.id}):
                if made.attrs["Parent"] == image.id:
                    made.remove()  # and with it the parent, which has no tag


@pytest.mark.slow
async def test_a_dependency_cannot_bring_a_released_copy(index, tmp_path):
    add_wheel(index, "shop", "5.0")
    add_wheel(index, "plugin", "1.0", ["shop>=5"])
    files = {
        "pyproject.toml": f'{IN_TREE}[project]\nname = "shop"',
        "requirements-test.txt": "plugin",
        "backend.py": BACKEND.format(name="shop", witness=str(tmp_path / "ran")),
        "src/shop.py": "VERSION = 'edited'",
        "test_it.py": check(
            "import importlib.metadata as m, plugin, shop",
            "self.assertEqual((shop.VERSION, m.version('shop')), ('edited', '1.0'))",
        ),
    }
    run = passed(await run_once(files))
    assert (run.caveats, run.loaded) == ((), ("src/shop.py", "test_it.py"))


@pytest.mark.slow
async def test_a_build_hook_runs_again_for_an_edit_to_what_it_read(index, tmp_path):
    hook = "open('made.py', 'w').write('X = ' + open('grammar.g').read())"
    files = {
        "pyproject.toml": f'{IN_TREE}[project]\nname = "shop"',
        "backend.py": BACKEND.format(name="shop", witness=str(tmp_path / "ran")) + hook,
        "grammar.g": "1",
        "test_it.py": check("import made; assert made.X == 1"),
    }
    passed(await run_once(files))
    assert set(statuses(await run_once(files | {"grammar.g": "2"})).values()) == {"failed"}


@pytest.mark.slow
async def test_setup_runs_again_for_a_new_file_like_those_it_read_or_a_changed_manifest():
    first = {"src/a.ts": "1", "package.json": ""}
    trees = [first, first | {"src/b.ts": "2"}, first, first | {"package.json": "3"}]
    options = SandboxOptions("local", setup="cat src/*.ts *.json > built", test="cat built")
    async with open_runner(options) as runner:
        outputs = [(await runner.run(snapshot_of(tree), owner="a")).output for tree in trees]
    assert outputs == ["1", "12", "1", "13"]


async def test_an_edit_that_setup_never_read_costs_no_build(tmp_path):
    (tmp_path / "file").write_text("x")
    os.utime(tmp_path / "file", (0, 0))
    (tmp_path / "file").read_text()
    if not (tmp_path / "file").stat().st_atime:
        pytest.skip("this file system keeps no access times")
    said = []
    options = SandboxOptions("local", setup="cat *.in", test="cat a.js", notify=said.append)
    async with open_runner(options) as runner:
        for text in "12":
            run = await runner.run(snapshot_of({"deps.in": "", "a.js": text}), owner="a")
            assert run.output == text
    assert said == ["Building the test environment"]


@pytest.mark.slow
async def test_a_package_has_its_metadata_scripts_and_generated_files():
    files = {
        "pkg/pyproject.toml": """
            [build-system]
            requires = ["setuptools", "setuptools-scm"]
            [tool.setuptools_scm]
            version_file = "shop/_version.py"
        """,
        "pkg/setup.py": """
            from setuptools import setup
            setup(name="shop", packages=["shop"], install_requires="six iniconfig".split(),
                  entry_points={"console_scripts": ["shop = shop.cli:main"]})
        """,
        "pkg/shop/__init__.py": "from ._version import version\nimport six",
        "pkg/shop/cli.py": "def main(): print('before')",
        "pkg/tests/test_it.py": check(
            "import importlib.metadata as m, shop, subprocess",
            "self.assertEqual(shop.version, m.version('shop'))",
            "self.assertEqual(subprocess.check_output('shop'), b'after\\n')",
        ),
    }
    edited = files | {"pkg/shop/cli.py": "def main(): print('after')"}
    options = SandboxOptions("local", subdir="pkg/shop")
    async with open_runner(options) as runner:
        before = await runner.run(snapshot_of(files), owner="a")
        assert statuses(before) == {"pkg/tests/test_it.py::T::test": "failed"}
        after = passed(await runner.run(snapshot_of(edited), owner="a"))
    assert after.caveats == ()
    assert "pkg/shop/cli.py" in after.loaded
    records = [json.loads(file.read_text()) for file in options.cache.glob(f"*/*/{RECORD}")]
    # Metadata and a version are no output, so no file system makes an edit cost another build.
    assert [record["read"] for record in records if "pkg/setup.py" in record["held"]] == [{}]


@pytest.mark.parametrize(
    ("held", "built", "expected"),
    [
        ({"a.py": "f1"}, {"a.egg-info", "a.egg-info/PKG-INFO", "a/_version.py"}, False),
        ({"a.py": "f1"}, {"parser_tables.py"}, True),
        ({"a.py": ""}, set(), True),
    ],
)
def test_what_counts_as_a_builds_output(held, built, expected):
    assert left_output(Contents(held, frozenset(built))) == expected
