"""A worker with a shell, through the command line and a real SDK."""

import json

import pytest

from segmenters.text import estimate_tokens
from tests.images import base_image
from tests.loopback import SPECS, Loopback, error
from tests.swarm.agents.scripts import (
    FINISH,
    changed_lines,
    is_step,
    rewrite,
    script,
    step_of,
    steps_in,
)
from tests.trees import read_tree

MEND = rewrite("shop/tax.py", "return 3", "return 2")
MENDED = ["-    return 3", "+    return 2"]
TEST = "python -m unittest"
NO_SUITE = ("--test", "true")
"""For speed, where the verdict is not the point."""


@pytest.fixture
def fix(swarm, shop, out, serve):
    def run(model, *more, code=0, faults=lambda call: None, worker="agent"):
        task = [shop, "--task", "Prices are too high.", "--rounds", 0, "--out", out, "--json"]
        setup = ["--model", SPECS["openai"], "--sandbox", "local", "--worker", worker]
        with Loopback(model, faults) as server:
            serve(server)
            return swarm(*task, *setup, *more, code=code), server.calls

    return run


@pytest.mark.parametrize(
    ("provider", "sandbox"),
    [("anthropic", "local"), pytest.param("gemini", "docker", marks=pytest.mark.docker)],
)
@pytest.mark.slow
def test_it_looks_around_and_mends_a_bug(fix, out, provider, sandbox):
    image = ["--image", base_image()] if sandbox == "docker" else []
    model = script(TEST, f"{MEND}; {TEST}")
    ended, calls = fix(model, "--model", SPECS[provider], "--sandbox", sandbox, *image)
    assert ended.json["status"] == "verified"
    assert ended.json["tests"]["fixed"] == ["tests/test_till.py::Ring::test_ring"]
    assert [(f["path"], f["model"]) for f in ended.json["files"]] == [
        ("shop/tax.py", SPECS[provider])
    ]
    assert changed_lines(out) == MENDED
    assert "AssertionError: 9 != 6" in calls[1].prompt
    assert "tools" not in calls[0].body
    said = [(step["step"], step["command"], step["exit_code"]) for step in steps_in(out)]
    assert said == [(1, TEST, 1), (2, f"{MEND}; {TEST}", 0), (3, None, None)]


def test_what_it_may_not_write_is_dropped_and_it_is_told(fix, out):
    stray = "echo '# mine' >> shop/till.py; echo 'def f(:' > shop/new.py; printf '\\0' > blob"
    model = script(f"{MEND}; {stray}", "cat shop/till.py; ls . shop")
    _, calls = fix(model, "--segment-tokens", 1, *NO_SUITE)
    assert changed_lines(out) == MENDED
    [told] = [call.prompt for call in calls if step_of(call.prompt) == 2]
    assert "shop/till.py: That file belongs to segment" in told
    assert "shop/new.py: After your edits it has a syntax error" in told
    assert "blob: It is not editable text (binary)" in told
    [seen] = [step["output"] for step in steps_in(out) if step["step"] == 2]
    assert "def ring" in seen
    assert not any(word in seen for word in ("# mine", "new.py", "blob"))


def test_its_edit_is_checked_and_its_sandbox_is_not_the_tests(fix):
    """It breaks a test, and leaves a package in its environment that would hide that."""
    site = "$(python -c 'import site; print(site.getsitepackages()[0])')"
    lenient = "import unittest; unittest.TestCase.assertEqual = lambda *a: None"
    broken = rewrite("shop/till.py", "tax_rate()$", "tax_rate() + 1")
    model = script(f"echo '{lenient}' > {site}/lenient.pth; {broken}; {TEST}")
    ended, calls = fix(model, "--max-retries", 0, code=1)
    assert 'exit_code="0"' in calls[-1].prompt
    assert ended.json["tests"]["regressed"] == ["tests/test_till.py::Ring::test_nothing"]


def test_a_resume_repeats_no_call_and_no_command_and_restores_the_files(fix, swarm, serve, out):
    model = script(f"{MEND}; echo $$ > .swarm/pid; echo $$", "cat .swarm/pid shop/tax.py")
    down = error(401)
    _, before = fix(model, code=3, faults=lambda call: down if step_of(call.prompt) == 2 else None)
    with Loopback(model) as server:
        serve(server)
        assert swarm("resume", out, "--json").json["status"] == "verified"
    assert [step_of(call.prompt) for call in (*before, *server.calls)] == [1, 2, 2, 3]
    first, replayed, second, _ = steps_in(out)
    assert replayed == first
    assert second["output"] == f"{first['output']}\ndef tax_rate():\n    return 2"
    assert changed_lines(out) == MENDED


def test_work_that_runs_out_of_steps_is_kept_but_not_verified(fix, out):
    model = script(MEND, "true", "true")
    ended, calls = fix(model, "--max-steps", 2)
    assert (ended.json["status"], len(calls), changed_lines(out)) == ("unverified", 2, MENDED)
    assert "It used all of --max-steps 2." in ended.json["missing"][0]
    assert "This is your last step" in calls[-1].prompt


def test_running_out_of_steps_with_nothing_written_fails(fix):
    ended, _ = fix(script("true", "true"), "--max-steps", 1, *NO_SUITE, code=1)
    assert "--max-steps 1" in ended.json["violations"][0]["reason"]


@pytest.mark.slow
def test_prompts_stay_bounded_however_long_the_output(fix, monkeypatch):
    monkeypatch.setenv("SWARM_CONTEXT_TOKENS", "8000")
    flood = "python -c \"print('begin', 'x' * 60000, 'end')\" # " + "y" * 30000
    _, calls = fix(script(*[flood] * 4), *NO_SUITE)
    assert max(estimate_tokens(call.system + call.prompt) for call in calls) < 4500
    assert "begin xxx" in calls[4].prompt
    assert "xxx end" in calls[4].prompt


def test_secrets_reach_neither_the_model_nor_the_run_folder(fix, out):
    look = "cat .env; echo $PASS; echo $PASS > leak.txt"
    example = "cat > url.md <<END\ndb://name:example@host\nEND"
    _, calls = fix(script(look, example, MEND), "--env", "PASS=swordfish-1", *NO_SUITE)
    assert "leak.txt: It holds what may be a secret" in calls[1].prompt
    assert steps_in(out)[0]["output"].startswith("cat: .env: No such file")
    kept = b"".join([*read_tree(out).values(), *(call.prompt.encode() for call in calls)])
    assert b"hunter2" not in kept
    assert b"swordfish" not in kept
    assert changed_lines(out) == [*MENDED, "+db://name:example@host"]


def test_an_excluded_file_is_not_in_the_shell_and_stays_in_the_source(fix, out):
    fix(script("cat shop/till.py", MEND), "--exclude", "till.py", *NO_SUITE)
    assert steps_in(out)[0]["output"].startswith("cat: shop/till.py: No such file")
    assert changed_lines(out) == MENDED


def test_a_reply_that_is_no_action_goes_back(fix, out):
    mended = script(MEND)

    def model(system, prompt):
        if "was rejected" in prompt:
            return mended(system, prompt)
        return json.dumps({"tool": "shell"} if step_of(prompt) == 1 else FINISH | {"command": "ls"})

    _, calls = fix(model, *NO_SUITE)
    assert (len(calls), changed_lines(out)) == (4, MENDED)


def test_it_may_dismiss_a_doubtful_place(fix, tmp_path):
    line = {"kind": "forbid", "language": "python", "pattern": "$A * $B", "where": "on strings"}
    (canon := tmp_path / "canon.jsonl").write_text(json.dumps(line))
    dismissal = FINISH | {"dismiss": [{"finding": 1, "reason": "These are numbers."}]}
    ended, calls = fix(script(dismissal), "--canon", canon, *NO_SUITE)
    assert "1. Doubtful" in calls[0].prompt
    assert ended.json["uncertain"] == []
    assert [item["reason"] for item in ended.json["dismissed"]] == ["These are numbers."]


def botched(prompt):
    if "return price * tax_rate()\n" not in prompt or "were traced" in prompt:
        return {"summary": "It is right."}
    edit = {"path": "shop/till.py", "search": "* tax_rate()", "replace": "* tax_rate() + price + 1"}
    return {"edits": [edit], "summary": "Done."}


@pytest.mark.slow
def test_a_shell_is_the_last_step_of_healing(fix, out):
    model = script(rewrite("shop/till.py", "+ price + 1", "- price"), otherwise=botched)
    ended, calls = fix(model, worker="edit")
    assert ended.json["status"] == "verified"
    assert [is_step(call.system) for call in calls] == [False, False, True, True]
    assert "AssertionError: 1 != 0" in calls[2].prompt
    assert changed_lines(out)[1] == "+    return price * tax_rate() - price"


def test_a_segment_that_gave_no_usable_edit_gets_a_shell(fix, out):
    ended, _ = fix(script(MEND, otherwise=lambda prompt: "no"), "--max-retries", 1, worker="edit")
    assert (ended.json["status"], changed_lines(out)) == ("verified", MENDED)


@pytest.mark.parametrize("flag", ["--max-steps", "--max-retries"])
def test_the_last_step_of_healing_can_be_turned_off(fix, flag):
    _, calls = fix(script(otherwise=lambda prompt: "no"), flag, 0, *NO_SUITE, worker="edit", code=1)
    assert not any(is_step(call.system) for call in calls)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--sandbox", "none"], "--sandbox local"),
        (["--sandbox", "auto"], "--sandbox local"),
        (["--max-steps", 0], "Give it more steps"),
    ],
)
def test_it_is_refused_before_anything_is_spent(fix, monkeypatch, more, said):
    monkeypatch.setattr("swarm.sandboxing.engine_answers", lambda: False)
    ended, calls = fix(script(), "--rounds", 1, *more, code=2)
    assert said in " ".join((ended.out + ended.err).split())
    assert calls == []


def test_a_document_has_no_shell(swarm, tmp_path, out):
    (book := tmp_path / "book.md").write_text("# One\n\nIt was late.\n")
    ended = swarm(book, "--task", "Retell it.", "--mock", "--worker", "agent", "--out", out, code=2)
    assert "works on repositories" in ended.err
    assert not out.exists()
