"""What every kind of sandbox must do alike."""

import os
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from sandboxes import SandboxOptions, open_runner
from sandboxes.box import OUTPUT_LIMIT
from sandboxes.containers import DockerBackend
from sandboxes.environment import Environments
from sandboxes.lease import leased_folder
from sandboxes.local import LocalBackend
from sandboxes.opening import open_link
from sandboxes.project.recipe import read_recipe
from sandboxes.protocol import SetupFailed
from sandboxes.results import COMMAND_CASE
from segmenters.snapshot import File, Snapshot
from tests.images import base_image
from tests.sandboxes.runs import detail, run_once, statuses
from tests.trees import snapshot_of

pytestmark = pytest.mark.anyio

LISTING = "find . ! -name . | LC_ALL=C sort"


@pytest.fixture(
    params=[
        "local",
        pytest.param("docker", marks=pytest.mark.docker),
        pytest.param("cluster", marks=[pytest.mark.docker, pytest.mark.slow]),
    ]
)
def options(request):
    image = None if request.param == "local" else base_image()
    cluster = request.getfixturevalue("cluster").address if request.param == "cluster" else ""
    return SandboxOptions(request.param, image=image, timeout=120, cluster=cluster)


@asynccontextmanager
async def backend_for(options):
    if options.kind == "cluster":
        from sandboxes.cluster.backend import WorkerBackend

        async with open_link(options.cluster) as link:
            yield await WorkerBackend.opened(link, min(link.workers), options)
        return
    with leased_folder("") as lease:
        backend = (DockerBackend if options.kind == "docker" else LocalBackend)(options, lease)
        try:
            yield backend
        finally:
            backend.close()


@asynccontextmanager
async def sandbox(options, **settings):
    options, tree = replace(options, test="true", **settings), snapshot_of({})
    async with backend_for(options) as backend:
        recipe = read_recipe(tree, options)
        base = await backend.base(recipe.python)
        yield (await Environments(backend, options).open(tree, recipe, base))[0]


async def said(box, command):
    done = await box.run(command, timeout=60)
    assert done.exit_code == 0, done.output
    return done.output.splitlines()


async def test_commands_give_their_code_and_the_end_of_their_output(options):
    async with sandbox(options) as box:
        done = await box.run("echo out; echo err >&2; exit 3", timeout=60)
        assert (done.exit_code, sorted(done.output.split())) == (3, ["err", "out"])
        flood = await box.run("yes | head -c 3000000; echo last", timeout=60)
        assert len(flood.output) == OUTPUT_LIMIT
        assert flood.output.endswith("last\n")
        await said(box, r"printf 'a\0b' > made; mkdir folder; ln -s made link")
        assert await box.read("made") == b"a\0b"
        assert [await box.read(path) for path in ("absent", "folder", "link")] == [None] * 3


async def test_sync_sends_only_what_changed(options):
    odd = "-a b/'$(x)\" é.txt"
    first = Snapshot(
        {
            "same": File(b"1"),
            "edited": File(b"1"),
            "old/gone": File(b"1"),
            "turns": File(b"1"),
            "run.sh": File(b"echo ran", executable=True),
            "link": File(b"same", link=True),
            odd: File(b"odd"),
        }
    )
    changes = {"edited": File(b"2"), "old/gone": None, "turns": None, "turns/folder": File(b"3")}
    async with sandbox(options) as box:
        await box.sync(first)
        assert await said(box, "./run.sh; cat link") == ["ran", "1"]
        assert await box.read(odd) == b"odd"
        await said(box, "touch ../home/mark")
        await box.sync(first.changed({**changes, odd: None}))
        newer = await said(box, "find . -type f -cnewer ../home/mark | sort")
        assert newer == ["./edited", "./turns/folder"]
        expected = ["edited", "link", "run.sh", "same", "turns", "turns/folder"]
        assert await said(box, LISTING) == [f"./{name}" for name in expected]


@pytest.mark.parametrize(
    "mischief",
    [
        "cp -p a.py ../tmp/was; echo 'x = 2' > a.py; touch -r ../tmp/was a.py;"
        "python -c 'import a';"
        "rm pkg/b.py; mkdir pkg/b.py; mkdir -p left/over; touch left/over/file pkg/b.py/inner",
        "mv pkg ../home/pkg; ln -s ../home/pkg pkg; chmod +x a.py",
        "mv pkg other; mv pkg2 pkg; mv other pkg2",
        "chmod 0 pkg",
    ],
)
async def test_sync_undoes_what_a_command_did(options, mischief):
    tree = snapshot_of({"a.py": "x = 1\n", "pkg/b.py": "y = 1\n", "pkg2/b.py": "z = 1\n"})
    look = (
        f"{LISTING}; ls ../tmp; test ! -x a.py && cat pkg/b.py && python -Bc 'import a; print(a.x)'"
    )
    async with sandbox(options) as box:
        await box.sync(tree)
        await said(box, mischief)
        await box.sync(tree)
        files = ["./a.py", "./pkg", "./pkg/b.py", "./pkg2", "./pkg2/b.py"]
        assert await said(box, look) == [*files, "y = 1", "1"]


@pytest.mark.parametrize(
    "files",
    [{"../out": File(b"")}, {"/out": File(b"")}, {"a": File(b"..", link=True), "a/b": File(b"")}],
)
async def test_no_file_is_written_outside_the_tree(files):
    async with sandbox(SandboxOptions("local")) as box:
        with pytest.raises(SetupFailed, match="Rename"):
            await box.sync(Snapshot(files))


@pytest.mark.parametrize("ending", ["sleep 600", "true"])
async def test_no_process_outlives_its_command(options, ending):
    leave = "os.fork() and os._exit(0); os.setsid(); " if os.path.exists("/proc") else ""  # noqa: PTH110
    daemon = (
        f"import os, time\n{leave}f = open('beat', 'ab', 0)\nwhile f.write(b'.'): time.sleep(.02)"
    )
    async with sandbox(options) as box:
        await box.sync(snapshot_of({"daemon.py": daemon}))
        start = f"python daemon.py & until test -s beat; do sleep 0.05; done; {ending}"
        done = await box.run(start, timeout=60 if ending == "true" else 2)
        assert done.timed_out == (ending != "true")
        before, after = await said(box, "wc -c < beat; sleep 0.3; wc -c < beat")
        assert before == after


async def test_only_the_chosen_variables_go_in(options, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up-key")
    async with sandbox(options, env={"DATABASE_URL": "it's $HOME"}) as box:
        lines = await said(box, "env")
    assert "DATABASE_URL=it's $HOME" in lines
    assert not [line for line in lines if "made-up-key" in line]


async def test_another_command_is_one_case_and_ignores_only(options):
    async with open_runner(replace(options, test="sh check.sh")) as runner:
        runs = [
            await runner.run(snapshot_of({"check.sh": script}), owner="a", only=["x"])
            for script in ("true", "echo wrong sum; exit 2", "no-such-tool")
        ]
    assert [statuses(run) for run in runs[:2]] == [{COMMAND_CASE: s} for s in ("passed", "failed")]
    assert (runs[0].itemised, runs[0].loaded, runs[0].finished) == (False, None, True)
    assert "wrong sum" in detail(runs[1], COMMAND_CASE)
    assert "no-such-tool" in runs[2].setup_error


@pytest.mark.slow
async def test_what_setup_built_is_kept_and_restored_until_what_it_read_changes(options):
    settings = {"setup": "mkdir built; cp *.ts built/", "test": "cat built/*; rm -r built"}
    trees = [snapshot_of({"a.ts": text}) for text in ("one", "one", "two")]
    async with open_runner(replace(options, **settings)) as runner:
        assert [(await runner.run(tree, owner="a")).output for tree in trees] == [
            "one",
            "one",
            "two",
        ]


async def test_a_failed_setup_is_a_setup_error(options):
    run = await run_once({"a": ""}, options, setup="echo no compiler; exit 7", test="true")
    assert "exited with 7" in run.setup_error
    assert "no compiler" in run.setup_error
    assert not run.finished


async def test_a_changed_manifest_that_nothing_installs_is_a_caveat(options):
    async with open_runner(replace(options, test="true")) as runner:
        runs = [await runner.run(snapshot_of({"go.mod": text}), owner="a") for text in "12"]
    assert runs[0].caveats == ()
    assert "go.mod changed" in runs[1].caveats[0]


@pytest.mark.parametrize(
    ("body", "symptom"),
    [
        ("while True: pass", 'File "code_.py", line 3, in work\nThe run timed out'),
        ("os._exit(0)", "exited with 0"),
        ("os.kill(os.getpid(), 9)", "killed"),
    ],
)
async def test_a_hang_or_a_death_is_pinned_on_its_test(options, body, symptom):
    files = {
        "code_.py": f"import os\ndef work():\n    {body}\n",
        "test_it.py": """
            import unittest, code_
            class T(unittest.TestCase):
                def test_a(self): pass
                def test_b(self): code_.work()
                def test_c(self): pass
        """,
    }
    run = await run_once(files, options, timeout=3 if "while" in body else 60)
    assert statuses(run) == {"test_it.py::T::test_a": "passed", "test_it.py::T::test_b": "failed"}
    assert symptom in detail(run, "test_b")
    assert not run.finished
