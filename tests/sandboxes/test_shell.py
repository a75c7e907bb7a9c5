"""One command on a tree, and the changes that come back from it."""

from dataclasses import replace

import pytest

from sandboxes import open_runner
from sandboxes.shell import MOST_NEW_FILES
from tests.trees import snapshot_of

pytestmark = pytest.mark.anyio

TREE = snapshot_of(
    {
        "a b.txt": "one\n",
        "gone.txt": "x\n",
        "linked.txt": "x\n",
        "mod.py": "VALUE = 1\n",
        "old.bak": "tracked\n",
        "test_mod.py": "import unittest\n",
    }
)


async def test_changes_come_back_and_the_next_command_starts_from_its_own_tree(options):
    command = """
        echo two > 'a b.txt'; rm gone.txt; touch mod.py; echo new > old.bak
        ln -sf mod.py linked.txt
        mkdir deep; printf '\\377' > deep/né; python -m compileall -q mod.py; cat; pwd; exit 3
    """
    async with open_runner(options) as runner:
        run = await runner.shell(TREE, command, owner="one", timeout=60)
        again = await runner.shell(TREE, "cat 'a b.txt'; ls -A", owner="one", timeout=60)
    assert (run.exit_code, run.output, run.setup_error) == (3, ".\n", None)
    assert run.written == {
        "a b.txt": b"two\n",
        "gone.txt": None,
        "old.bak": b"new\n",
        "deep/né": b"\xff",
    }
    assert run.unread == {"linked.txt": "It is a link."}
    assert type(run).model_validate_json(run.model_dump_json()) == run
    assert (again.output.splitlines(), again.written) == (["one", *TREE], {})


@pytest.mark.slow
async def test_a_command_that_hangs_or_floods_the_folder_is_a_result(options):
    flood = f"i=0; while [ $i -lt {MOST_NEW_FILES + 2} ]; do : > f$((1000+i)); i=$((i+1)); done"
    async with open_runner(options) as runner:
        hung = await runner.shell(TREE, "echo 2 > mod.py; sleep 60", owner="one", timeout=1.5)
        flooded = await runner.shell(TREE, f"{flood}; echo 3 > mod.py", owner="one", timeout=60)
    assert (hung.timed_out, hung.written) == (True, {"mod.py": b"2\n"})
    assert flooded.written["mod.py"] == b"3\n"
    assert list(flooded.unread) == [f"f{1000 + MOST_NEW_FILES} and 1 more"]


@pytest.mark.slow
async def test_a_tree_whose_environment_cannot_be_built_still_has_a_shell(options):
    async with open_runner(replace(options, setup="exit 7")) as runner:
        run = await runner.shell(TREE, "python -c 'import mod'; echo 2 > x", owner="o", timeout=60)
    assert (run.output, run.written) == ("", {"x": b"2\n"})
    assert "exited with 7" in run.setup_error
