"""Every `swarm` command in the manual is parsed, and run unless it needs something from outside."""

import json
import re
import shlex
from pathlib import Path

import pytest

from swarm import stand_in
from swarm.cli import COMMAND_WORDS, run_command_line
from tests import cli_page
from tests.trees import commit_all, write_tree

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OUTSIDE = {"--model", "--image", "--network", "--cluster", "--worker", "--open", "--sandbox"}
OUTSIDE |= {"demo", "doctor", "clean", "cancel", "odyssey.epub", "20260301-101500-a1b2"}
RENAME = {"kind": "rename", "target": "rate", "to": "levy"}
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": "def rate(): ...\n\n\nclass Cart:\n    def total(self): ...\n",
    "src/click/core.py": "class UsageError(Exception): ...\n",
    "app/auth.py": "def login(): ...\n",
    "app.py": "def main(): ...\n",
    "web/main.ts": "export const answer = 42;\n",
}
FILES = {
    "odyssey.txt": "Then Ulysses left the island.\n",
    "manual/start.md": "Open a pull request.\n",
    "terms.csv": "pull request,merge request\n",
    "renames.jsonl": json.dumps(RENAME),
    "canon.jsonl": json.dumps({"kind": "forbid", "pattern": "eval($X)"}),
    "second-thoughts.jsonl": json.dumps(RENAME | {"to": "duty"}),
}


def commands(page):
    blocks = re.findall(
        r"(?ms)^```(?:sh|console)\n(.*?)^```|^((?: {4}[^\n]*\n)+)", page.read_text()
    )
    text = "".join(map("".join, blocks)).replace("\\\n", "")
    for line in re.findall(r"(?m)^[ $]*(?:[A-Z_]+=\S+ )*swarm (?!->)(.*)", text):
        words = shlex.split(line, comments=True)
        yield words[: next((at for at, word in enumerate(words) if word in "|>"), None)]


def parse(words):
    word = words[0] if words[0] in COMMAND_WORDS else None
    cli_page.command_of(word).make_context("swarm", words[bool(word) :])


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A folder with all that the pages name, where any task on code comes to one rename."""
    desk = commit_all(write_tree(tmp_path / "desk", SHOP | FILES | {".gitignore": "repo\nclick"}))
    for name in ("repo", "click", "project"):
        commit_all(write_tree(desk / name, SHOP))
    monkeypatch.chdir(desk)
    scope = stand_in._scope
    monkeypatch.setattr(
        stand_in,
        "_scope",
        lambda request: (
            {"decisions": [RENAME], "segments": "none"}
            if "rename" in request.system
            else scope(request)
        ),
    )
    settings = {
        "SWARM_MOCK": "1",
        "SWARM_SANDBOX": "none",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{desk.as_uri()}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/pallets/",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    "page",
    [page for page in (*PAGES, *sorted(ROOT.glob("demos/**/README.md"))) if any(commands(page))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_the_commands_of_a_page_work_in_order(page, desk, capsys):
    if next(commands(page))[0] == "report":
        run_command_line([".", "--task", "Rename it."])
    for words in commands(page):
        parse(words)
        if not OUTSIDE & set(words) and page != cli_page.PAGE:
            code = run_command_line(words)
            assert code == 0 or (code, words[0]) == (1, "check"), (words, capsys.readouterr())


def test_the_command_lines_page_is_current():
    assert cli_page.PAGE.read_text() == cli_page.page()


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}
