import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from swarm.cli import run_command_line
from tests.trees import as_bytes, commit_all, git, read_tree, write_tree

OLD = {
    "shop/__init__.py": "",
    "shop/rates/__init__.py": "def tax_rate():\n    return 2\n",
    "till.py": b"from shop.rates import tax_rate\r\n\r\nprint(tax_rate())\r\n",
    "notes.txt": "mine\n",
}
NEW = {
    "shop/__init__.py": b"",
    "shop/tax/__init__.py": b"def vat():\n    return 2\n",
    "till.py": b"from shop.tax import vat\r\n\r\nprint(vat())\r\n",
    "notes.txt": b"mine\n",
}
CANON = [
    {"kind": "rename", "target": "tax_rate", "to": "vat"},
    {"kind": "move_module", "target": "shop.rates", "to": "shop.tax"},
]
# Runs `swarm apply` and kills it just before its Nth change to the file system.
DYING = """
import os, signal, sys
from swarm.cli import run_command_line
import swarm.applying, swarm.commands.apply
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir"):
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
for line in sys.stdin:  # a fork for each step, so that Swarm is imported once
    left = int(line)
    if os.fork() == 0:
        os.dup2(2, 1)
        sys.addaudithook(count)
        os._exit(run_command_line(["apply"]))
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def files(root):
    return {path: data for path, data in read_tree(root).items() if not path.startswith(".git/")}


def swarm(*arguments):
    return run_command_line([str(argument) for argument in arguments])


def canon_file(folder, decisions, name="canon.jsonl"):
    (folder / name).write_text("\n".join(map(json.dumps, decisions)))
    return folder / name


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = write_tree(tmp_path / "repo", OLD)
    (root / "till.py").chmod(0o750)
    return commit_all(root)


def run_on(source, decisions=CANON):
    return swarm(source, "--offline", "--canon", canon_file(Path(), decisions))


def test_apply_writes_the_result_once_and_leaves_other_work_alone(root, capsys):
    run_on(root)
    write_tree(root, {"notes.txt": "later\n"})
    assert swarm("apply") == 0
    assert files(root) == {**NEW, "notes.txt": b"later\n"}
    assert (root / "till.py").stat().st_mode & 0o777 == 0o750
    assert not (root / "shop/rates").exists()
    assert swarm("apply") == 0
    assert "already holds" in capsys.readouterr().out


@pytest.mark.parametrize(
    "path", ["till.py", "shop/rates/__init__.py", "shop/tax/__init__.py", "shop/tax"]
)
def test_apply_refuses_by_name_if_a_file_is_not_as_the_run_found_it(root, capsys, path):
    run_on(root)
    before = files(write_tree(root, {path: "# my work\n"}))
    assert swarm("apply") == 2
    assert path in capsys.readouterr().err
    assert files(root) == before


def test_apply_writes_through_no_link(root, tmp_path):
    run_on(root)
    (tmp_path / "elsewhere").mkdir()
    (root / "shop/tax").symlink_to(tmp_path / "elsewhere")
    assert swarm("apply") == 2
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_write_that_fails_partway_is_undone(root, monkeypatch):
    run_on(root)
    replace = os.replace

    def full(source, target):
        if str(target).endswith("till.py"):
            raise OSError(28, "No space left on device", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", full)
    assert swarm("apply") == 3
    assert files(root) == {path: as_bytes(text) for path, text in OLD.items()}


@pytest.fixture
def apply_killed_at(root):
    command = [sys.executable, "-c", DYING]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as p:

        def exit_code(step):
            print(step, file=p.stdin, flush=True)
            return int(p.stdout.readline())

        yield exit_code


def test_an_apply_killed_at_any_step_is_finished_by_the_next(root, apply_killed_at):
    run_on(root)
    old, halfway = files(root), 0
    for step in range(100):
        code = apply_killed_at(step)
        left = {path: data for path, data in files(root).items() if not path.startswith(".swarm")}
        halfway += left not in (old, NEW)
        assert swarm("apply") == 0
        assert files(root) == NEW
        if code != -signal.SIGKILL or left == NEW:
            break
        git(root, "reset", "--hard")
        git(root, "clean", "-fd")
    assert halfway


def test_after_an_amend_a_second_apply_writes_the_difference(root, tmp_path):
    run_on(root)
    swarm("apply")
    again = [{**CANON[0], "to": "levy"}, {**CANON[1], "to": "shop.duty"}]
    assert swarm("amend", "--canon", canon_file(tmp_path, again, "more.jsonl")) == 0
    assert swarm("apply") == 0
    assert files(root) == {
        path.replace("tax", "duty"): data.replace(b"vat", b"levy").replace(b"tax", b"duty")
        for path, data in NEW.items()
    }


def test_a_failed_run_needs_force(root, capsys):
    assert run_on(root, [*CANON, {"kind": "forbid", "pattern": "print($X)"}]) == 1
    assert swarm("apply") == 2
    assert "--force" in capsys.readouterr().err
    assert swarm("apply", "--force") == 0
    assert files(root) == NEW


def test_a_map_has_nothing_to_apply(root, capsys):
    swarm(root, "--offline")
    assert swarm("apply") == 2
    assert "nothing to apply" in capsys.readouterr().err


def test_a_url_source_needs_its_checkout_named(root, capsys):
    run_on(root.as_uri())
    assert swarm("apply") == 2
    assert "--to" in capsys.readouterr().err
    assert swarm("apply", "--to", root) == 0
    assert files(root) == NEW


def test_a_branch_leaves_the_working_tree_and_the_index_alone(root, capsys):
    git(write_tree(root, {"notes.txt": "staged\n"}), "add", "notes.txt")
    run_on(root)
    before = files(root), (root / ".git/index").read_bytes(), git(root, "rev-parse", "HEAD")
    assert swarm("apply", "--branch", "vat") == 0
    assert (
        files(root),
        (root / ".git/index").read_bytes(),
        git(root, "rev-parse", "vat^"),
    ) == before
    assert "branch vat; the checkout is as it was" in " ".join(capsys.readouterr().out.split())
    assert '"to": "vat"' in git(root, "log", "-1", "--format=%B", "vat")
    assert swarm("apply", "--branch", "vat") == 2
    git(root, "checkout", "--force", "vat")
    assert files(root) == NEW


def test_uncommitted_work_in_a_changed_file_gets_its_own_commit(root):
    write_tree(root, {"till.py": OLD["till.py"] + b"# mine\r\n"})
    run_on(root)
    assert swarm("apply", "--branch", "vat") == 0
    assert "+# mine" in git(root, "show", "vat^")
    assert "+# mine" not in git(root, "show", "vat")


def test_a_branch_from_a_folder_inside_a_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inner = write_tree(tmp_path / "repo/libs/one", OLD)
    commit_all(tmp_path / "repo")
    run_on(inner)
    assert swarm("apply", "--branch", "vat") == 0
    git(inner, "checkout", "vat")
    assert files(inner) == NEW


def test_a_branch_is_refused_if_a_later_commit_changed_one_of_the_files(root, capsys):
    run_on(root)
    commit_all(write_tree(root, {"till.py": "print(1)\n"}))
    assert swarm("apply", "--branch", "vat") == 2
    assert "till.py" in capsys.readouterr().err
    assert not git(root, "branch", "--list", "vat")
