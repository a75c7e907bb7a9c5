"""Whole books through the command line, with models behind a loopback server."""

import json
import re
import zipfile

import pytest

from canon.kinds.term.lexicon import Lexicon
from segmenters.prose import write_book
from segmenters.text import estimate_tokens
from swarm.cli import run_command_line
from tests.loopback import SPECS, Answer, Loopback
from tests.samples import DATA
from tests.segmenters.prose.books import book_of, data_of
from tests.workers.prose.runs import run
from tests.writers import (
    NAMES,
    TERMS,
    BookModel,
    faulty,
    needs_books,
    replied,
    retold,
    saga,
    sound,
)
from workers.model import Request
from workers.prose import stand_in

TASK = "Retell this as a start-up allegory."
ROLES = {
    "You are one of many writers": "rewrite",
    "You review a part of a book": "proofread",
    "You are one of many workers": "propose",
}


def term(name, **fields):
    return {"kind": "term", "target": name, "to": NAMES[name], **fields}


def proposals(prompt):
    """Workers differ over Ulysses, and none thinks of Eumaeus."""
    if "Nothing is decided yet." not in prompt:
        return []
    text = prompt.partition("# Your segment")[2]
    terms = [term(name) for name in NAMES if name in text and name != "Eumaeus"]
    if text.startswith(": s2,"):
        terms = [t | {"to": "Uly"} if t["target"] == "Ulysses" else t for t in terms]
    return [{"decision": one, "quote": one["target"]} for one in terms]


def rulings(prompt):
    for number, docket in re.findall(r"^# Docket (\d+): (.*)", prompt, re.M):
        name = re.search("“(.*)”", docket)[1]
        instead = [{"decision": term(name)}] if name in NAMES else []
        yield {"docket": int(number), "instead": instead}


def serving(write):
    def model(system, prompt):
        role = next((role for words, role in ROLES.items() if system.startswith(words)), None)
        request = Request(role, system, prompt, 0)
        if role == "rewrite":
            return write(request)
        if role == "proofread":
            return stand_in.reply(request)
        if role == "propose":
            return json.dumps({"proposals": proposals(prompt), "work": "Retell it."})
        if "# Docket 1:" in prompt:
            return json.dumps({"rulings": list(rulings(prompt))})
        return json.dumps({"segments": "all", "approach": "Keep the plot."})

    return model


def soundly(request):
    return replied(sound(request))


@pytest.fixture
def swarm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outs = iter(range(100))

    def command(*arguments, write=None):
        out = tmp_path / f"out{next(outs)}"
        arguments = [*map(str, arguments), "--out", str(out)]
        with Loopback(serving(write)) as server:
            for name, value in server.keys.items():
                monkeypatch.setenv(name, value)
            code = run_command_line(arguments + ["--model", SPECS["openai"]] * bool(write))
        return code, json.loads((out / "result.json").read_text()), out / "output", server.calls

    return command


@pytest.fixture
def book(tmp_path):
    (tmp_path / "saga.txt").write_text(saga())
    return tmp_path / "saga.txt"


def test_every_name_is_settled_before_the_book_is_rewritten(swarm, book):
    code, result, output, _ = swarm(book, "--task", TASK, write=soundly)
    assert (code, result["status"]) == (0, "verified")
    assert (output / "saga.txt").read_text() == run(saga(), TERMS, BookModel(), task=TASK).text
    assert result["coverage"]["share"] == result["consistency"]["share"] == 1
    assert {one["target"]: one["to"] for one in result["consistency"]["terms"]} == NAMES


def test_a_blocked_passage_fails_the_run_and_keeps_its_text(swarm, book):
    def write(request):
        return Answer("", "blocked") if "p5" in dict(sound(request)) else soundly(request)

    code, result, output, _ = swarm(book, "--task", TASK, write=write)
    assert (code, result["status"], result["coverage"]["failed"]) == (1, "failed", ["p5"])
    assert [(one["paragraph"], one["line"]) for one in result["violations"]] == [("p5", 9)]
    assert saga().split("\n\n")[4] in (output / "saga.txt").read_text()


def test_a_glossary_is_applied_offline_and_then_checked(swarm, book, tmp_path):
    (tmp_path / "names.csv").write_text("Old name;New name\nUlysses;Otis\nHector;Hank\n")
    code, result, output, _ = swarm(book, "--offline", "--canon", "names.csv")
    assert (code, result["status"], result["usage"]["calls"]) == (0, "verified", 0)
    assert (output / "saga.txt").read_text() == saga().replace("Ulysses", "Otis")
    assert "“Hector”" in result["warnings"][0]
    assert run_command_line(["check", str(output / "saga.txt"), "--canon", "names.csv"]) == 0
    assert run_command_line(["check", str(book), "--canon", "names.csv"]) == 1


def test_the_stand_in_puts_terms_in_and_is_not_verified(swarm, book, tmp_path):
    (tmp_path / "names.csv").write_text("Ulysses,Otis\n")
    code, result, output, _ = swarm(book, "--mock", "--task", TASK, "--canon", "names.csv")
    assert (code, result["status"]) == (0, "unverified")
    assert (output / "saga.txt").read_text() == saga().replace("Ulysses", "Otis")


@pytest.mark.slow
def test_a_book_ten_times_as_long_needs_no_larger_prompt(swarm, tmp_path):
    """Only the outline, the dockets and the counts in them grow, and those to a fixed bound."""

    def largest(chapters):
        (tmp_path / "saga.txt").write_text(saga(2, 20) * chapters)
        _, result, _, calls = swarm("saga.txt", "--task", TASK, write=soundly)
        assert result["status"] == "verified"
        return max(estimate_tokens(call.system + call.prompt) for call in calls)

    assert largest(10) <= largest(1) * 1.03


@needs_books
@pytest.mark.slow
def test_the_odyssey_survives_a_model_that_fails_one_reply_in_five(swarm):
    source = DATA / "odyssey-butler.txt"
    code, result, output, calls = swarm(source, "--task", TASK, write=faulty(seed=0))
    assert any("# Healing" in call.prompt for call in calls)
    assert any("fell short" in call.prompt for call in calls)
    assert (code, result["status"], result["consistency"]["leftovers"]) == (0, "verified", 0)
    book = book_of(source.name, source.read_bytes())
    lexicon = Lexicon({one.target: one for one in TERMS})
    right = {p.id: retold(stand_in.with_terms(p.text, lexicon)) for p in book.paragraphs}
    assert (output / source.name).read_bytes() == data_of(write_book(book, right))


@needs_books
def test_one_book_of_an_epub_takes_its_glossary_and_nothing_else_changes(swarm, tmp_path):
    (tmp_path / "names.csv").write_text("en,de\nUlysses,Odysseus\nPallas,Athene\n")
    source = DATA / "odyssey-bryant.epub"
    arguments = ("--canon", "names.csv", "--include", "book-1.xhtml")
    _, result, output, _ = swarm(source, *arguments, write=stand_in.reply)
    assert result["status"] == "verified"
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(output / source.name) as new:
        changed = {name for name in old.namelist() if old.read(name) != new.read(name)}
        assert {name for name in changed if "toc" not in name} == {"epub/text/book-1.xhtml"}
        assert b"Ulysses" not in new.read("epub/text/book-1.xhtml")
