import json
from pathlib import Path

import pytest

import swarm
from canon.reading import read_log
from swarm.cli import run_command_line
from swarm.demo import staging
from swarm.demo.catalogue import demos
from tests.trees import read_tree, write_tree

SHELF = Path(__file__).parents[1] / "demos"
PACKAGE = {"src/marshmallow/exceptions.py": "class ValidationError(Exception): ...\n"}


@pytest.fixture
def stage(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    source = write_tree(tmp_path / "package", PACKAGE)

    def staged(name, *options, engine=True):
        monkeypatch.setattr(staging, "engine_answers", lambda: engine)
        told = []
        return " ".join(staging.staged(name, source, options, told.append)), " ".join(told)

    return staged


def test_with_no_key_and_no_docker_the_first_run_falls_back_and_says_so(stage):
    arguments, told = stage("first-run", engine=False)
    assert "--model local" in arguments
    assert "--sandbox local --max-steps 0" in arguments
    assert "slow and weak" in told
    assert "will run on this machine" in told


@pytest.mark.parametrize("option", ["--mock", "--offline"])
def test_where_no_model_is_called_none_is_announced_or_capped(stage, option):
    arguments, told = stage("first-run", option)
    assert "--max-tokens" not in arguments
    assert "embedded model" not in told


def test_a_chosen_sandbox_is_never_replaced_by_the_host(stage, monkeypatch):
    assert "--sandbox local" not in stage("first-run", "--sandbox=docker", engine=False)[0]
    monkeypatch.setenv("SWARM_SANDBOX", "none")
    assert "--sandbox" not in stage("first-run", engine=False)[0]


@pytest.mark.parametrize("asked", [["bugfix"], ["pathlib", "--max-steps", "5"]])
def test_the_fallback_never_gives_a_model_a_shell_on_the_host(stage, monkeypatch, asked):
    monkeypatch.setattr(staging, "git", lambda *arguments, env: b"")
    assert "--sandbox" not in stage(*asked, engine=False)[0]


def test_with_a_key_the_first_run_uses_that_model_on_a_task_for_the_rounds(stage, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    arguments, _ = stage("first-run")
    assert demos()["error-codes"].task in arguments
    assert "--model" not in arguments
    assert "--sandbox" not in arguments


def test_a_demo_runs_on_a_copy_with_the_users_options(stage, capsys):
    options = ["--source", "package", "--mock", "--sandbox", "none", "--json"]
    assert run_command_line(["demo", "first-run", *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert "InvalidDataError" in (Path(result["folder"]) / "changes.patch").read_text()
    assert run_command_line(["apply"]) == 0
    assert read_tree(Path("package")) != read_tree(Path(result["source"]))


def test_the_list_fits_a_terminal_and_has_every_folder(capsys):
    assert run_command_line(["demo"]) == 0
    *lines, _ = capsys.readouterr().out.splitlines()
    folders = {path.parent.name for path in SHELF.glob("*/task.md")}
    assert {line.split()[0] for line in lines} == folders
    assert max(map(len, lines)) <= 80
    assert all(demo.task and bool(demo.package) != bool(demo.url) for demo in demos().values())


def test_the_page_of_demos_has_each_ones_command():
    page = (SHELF / "README.md").read_text()
    assert [name for name in demos() if f"`swarm demo {name}`" not in page] == []


@pytest.mark.parametrize("name", ["error-codes", "odyssey", "pathlib", "split-fields"])
def test_a_kept_canon_is_an_unedited_log_with_the_workers_decisions(name):
    assert any(line.round for line in read_log(SHELF / name / "canon.jsonl").active)


def test_the_kept_book_holds_under_its_canon(tmp_path):
    canon, book = SHELF / "odyssey/canon.jsonl", SHELF / "odyssey/book-1.txt"
    assert not swarm.check(book, canon=canon).violations
    spoilt = write_tree(tmp_path, {"book.txt": book.read_text().replace("Theo ", "Telemachus ", 1)})
    assert len(swarm.check(spoilt / "book.txt", canon=canon).violations) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["odysey"], "Did you mean odyssey?"),
        (["pathlib", "--source", "nowhere"], "is not a folder"),
        (["odyssey", "--source", "nowhere.txt", "--mock"], "nowhere.txt"),
    ],
)
def test_bad_input_gets_one_message(stage, capsys, arguments, message):
    assert run_command_line(["demo", *arguments]) == 2
    assert message in capsys.readouterr().err
