"""Google's managed agent, through the command line and the real SDK."""

import json
from collections import Counter

import pytest

from tests.loopback import BROKEN_JSON, CRASH, DROP, THROTTLE, error
from tests.swarm.agents.managed_service import ManagedService
from tests.swarm.agents.scripts import changed_lines, steps_in

TAX = "shop/tax.py"
MENDED = ["-    return 3", "+    return 2"]


@pytest.fixture
def fix(swarm, shop, out, serve):
    def run(service, *more, code=0):
        task = [shop, "--task", "Prices are too high.", "--rounds", 0, "--out", out, "--json"]
        with serve(service):
            return swarm(*task, "--worker", "antigravity", "--sandbox", "none", *more, code=code)

    return run


def mend(orders, files):
    if TAX in files:
        files[TAX] = b"def tax_rate():\n    return 2\n"


@pytest.mark.slow
def test_a_segment_goes_out_with_no_network_and_comes_back_for_the_same_checks(fix, out):
    def agent(orders, files):
        files[TAX] = b"def tax_rate():\n    return 2\n"
        files["shop/__pycache__/tax.pyc"] = b"\xff"
        if "were traced" not in orders:
            files["shop/till.py"] = files["shop/till.py"].replace(b"()\n", b"() + 1\n")
            files["notes #1?.md"] = b"Why.\n"
        else:
            files["shop/till.py"] = files["shop/till.py"].replace(b" + 1", b" + 0")

    service = ManagedService(agent)
    result = fix(service, "--sandbox", "local").json
    assert (result["status"], changed_lines(out)[:3]) == ("verified", ["+Why.", *MENDED])
    first, second = service.requests
    assert first["agent"] == "antigravity-preview-09-2026"
    assert first["environment"]["network"] == "disabled"
    assert first["tools"] == [{"type": "code_execution"}]
    assert int(first["agent_config"]["max_total_tokens"]) == 1_000_000
    assert "Prices are too high." in first["system_instruction"]
    assert "hunter2" not in json.dumps(first)
    assert second["environment"] == "env1"
    assert "AssertionError: 1 != 0" in second["input"]
    assert {(file["path"], file["model"]) for file in result["files"]} == {
        (path, "gemini:antigravity-preview-09-2026")
        for path in (TAX, "shop/till.py", "notes #1?.md")
    }
    assert (result["usage"]["calls"], result["usage"]["input_tokens"]) == (2, 18000)
    assert result["usage"]["cost"] > 0
    said = [(step["command"], step["output"]) for step in steps_in(out)]
    assert said == [("ls", "shop"), (None, "Done.")] * 2


def test_it_gets_its_own_files_and_its_slice_and_may_write_no_others(fix, out, tmp_path):
    def agent(orders, files):
        mend(orders, files)
        if TAX in files:
            files["shop/till.py"] = b"stand_in = 1\n"

    canon = tmp_path / "canon.jsonl"
    canon.write_text(json.dumps({"kind": "rename", "target": "ring", "to": "charge"}))
    service = ManagedService(agent)
    result = fix(service, "--segment-tokens", 1, "--canon", canon).json
    handed = {
        source["target"]: request
        for request in service.requests
        if isinstance(request["environment"], dict)
        for source in request["environment"]["sources"]
    }
    assert handed[f"/workspace/{TAX}"] is not handed["/workspace/shop/till.py"]
    assert '"charge"' in handed["/workspace/shop/till.py"]["input"]
    [told] = [request for request in service.requests if "not accepted" in request["input"]]
    assert "shop/till.py: That file belongs to segment" in told["input"]
    assert any("were dropped: shop/till.py" in warning for warning in result["warnings"])
    assert "+    return 2" in changed_lines(out)
    assert "+stand_in = 1" not in changed_lines(out)


def test_a_broken_file_goes_back_even_if_its_environment_has_expired(fix, out):
    def agent(orders, files):
        if "syntax error" in orders:
            assert files[TAX] == b"def tax_rate(:\n"
            mend(orders, files)
        else:
            files[TAX] = b"def tax_rate(:\n"

    def expire(method, path):
        if method == "POST":
            service.environments.clear()

    service = ManagedService(agent, expire)
    fix(service)
    assert [type(request["environment"]) for request in service.requests] == [dict, str, dict]
    assert changed_lines(out) == MENDED


def test_an_environment_that_no_longer_holds_the_draft_is_not_used_again(fix):
    def agent(orders, files):
        if "were traced" not in orders:
            files[TAX] = b"def tax_rate():\n    return rate\n"
            files[".env"] = b"dropped\n"
        else:
            mend(orders, files)

    service = ManagedService(agent)
    fix(service)
    assert [type(request["environment"]) for request in service.requests] == [dict, str, dict]


def test_a_flaky_service_and_a_slow_agent_are_waited_for(fix, out):
    tries = Counter()

    def flaky(method, path):
        tries[path] += 1
        broken = [] if path.endswith(".py") else [BROKEN_JSON]
        return dict(enumerate([THROTTLE, CRASH, DROP, *broken], 1)).get(tries[path])

    service = ManagedService(lambda *given: mend(*given) or {"status": "in_progress"}, flaky)
    fix(service)
    assert (len(service.requests), changed_lines(out)) == (1, MENDED)


def test_a_resume_asks_for_no_finished_work_again(fix, swarm, serve, out):
    def one_only(method, path):
        is_second = method == "POST" and service.requests
        return error(429, "Quota exceeded: requests per day") if is_second else None

    service = ManagedService(mend, one_only)
    fix(service, "--segment-tokens", 1, "--max-agents", 1, code=3)
    with serve(ManagedService(mend)) as again:
        result = swarm("resume", out, "--json").json
    assert len(service.requests) == 1
    assert service.requests[0] not in again.requests
    assert (result["usage"]["calls"], changed_lines(out)) == (1 + len(again.requests), MENDED)


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        (lambda *_: {"status": "failed", "errors": [{"message": "No VM."}]}, "failed. No VM."),
        (lambda *_: {"status": "incomplete"}, "all the tokens"),
        (lambda *_: {"environment_id": None}, "could not be found"),
        (lambda orders, files: files.clear(), "could not be found"),
        (lambda orders, files: files.update({TAX: b"\xff"}), "not UTF-8"),
    ],
)
def test_an_agent_that_fails_never_looks_like_success(fix, out, agent, said):
    result = fix(ManagedService(agent), "--max-retries", 0, code=1).json
    assert said in result["violations"][0]["reason"]
    assert changed_lines(out) == []


def test_a_cap_is_kept_before_the_agent_starts(fix):
    service = ManagedService(mend)
    result = fix(service, "--max-tokens", 100_000, code=3).json
    assert ("--max-tokens" in result["missing"][0], service.requests) == (True, [])


@pytest.mark.parametrize(
    ("more", "said"), [(["--model", "cmd:cat"], "GEMINI_API_KEY"), (["--mock"], "no stand-in")]
)
def test_it_is_refused_without_a_key(fix, more, said):
    service = ManagedService(mend)
    del service.keys["GEMINI_API_KEY"]
    ended = fix(service, *more, code=2)
    assert said in ended.out + ended.err
