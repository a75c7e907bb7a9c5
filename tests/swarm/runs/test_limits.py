"""Caps, usage and the roster."""

import asyncio
import json
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmenters.errors import Stopped
from swarm.budget import Amount, Budget, CapReached, most_tokens
from swarm.charter import ROLES, Agent, Charter
from swarm.gate import Gate, Hired
from swarm.journal import Journal
from swarm.roster import AlreadyJoined, NotJoined, RoleNotChartered, Roster, SwarmFull
from swarm.run_folder import RunFolder
from tests.loopback import HANG, Answer, flaky
from tests.models import FakeModel
from tests.swarm.runs import scenes
from tests.swarm.runs.driving import delivered
from workers.model import Reply, Request, Usage
from workers.together import each

CALLS = st.lists(
    st.fixed_dictionaries(
        {
            "size": st.integers(0, 900),
            "used": st.floats(0, 1),
            "before": st.integers(0, 8),
            "during": st.integers(0, 8),
            "fate": st.sampled_from(["answered"] * 8 + ["lost", "refused"]),
        }
    ),
    max_size=25,
)


def charter(max_agents, roles=ROLES):
    return Charter(name="", objective="", roles=roles, max_agents=max_agents, timeout=None, began=0)


def price(read, written):
    return (read + 4 * written) / 1024


async def pause(turns):
    for _ in range(turns):
        await asyncio.sleep(0)


@given(CALLS, st.integers(1, 6), st.none() | st.integers(0, 9000), st.none() | st.floats(0, 16))
def test_no_interleaving_exceeds_a_cap_or_max_agents(calls, max_agents, max_tokens, max_cost):
    """The provider bills a call as it arrives, even one whose reply is lost, over two legs."""
    billed, answered, flying, scopes = [], [], set(), {}

    async def answer(request):
        call = calls[int(request.segment)]
        if call["fate"] == "refused":
            raise Stopped("No credit.")
        read, written = (int(n * call["used"]) for n in most_tokens(request, model.profile))
        billed.append(Usage(input_tokens=read, output_tokens=written, cost=price(read, written)))
        usage = billed[-1]
        flying.add(request.segment)
        try:
            assert len(flying) <= max_agents
            assert max_cost is None or sum(one.cost for one in billed) <= max_cost
            assert max_tokens is None or sum(Amount.of(one).tokens for one in billed) <= max_tokens
            if call["fate"] == "lost":
                scopes[request.segment].cancel()
            await pause(call["during"] + 1)
        finally:
            flying.remove(request.segment)
        answered.append(request.segment)
        return Reply(text="", usage=usage)

    async def leg(journal, number):
        budget = Budget(max_tokens, max_cost, journal.calls.committed())
        roster = Roster(charter(max_agents), journal.record_agent)
        gate = Gate(journal.calls, roster, budget, lambda event: None, str, number)

        async def ask(position):
            await pause(calls[position]["before"])
            request = Request("edit", "", "é" * calls[position]["size"], 300, None, str(position))
            with anyio.CancelScope() as scopes[request.segment]:
                await gate.complete(Hired(model, price, "fake"), request)

        with suppress(Stopped):
            await each(range(len(calls)), ask)
        assert roster.agents == ()

    model = FakeModel(answer)
    with tempfile.TemporaryDirectory() as path, Journal.drafted(RunFolder("", Path(path))) as run:
        for number in (1, 2):
            anyio.run(leg, run, number)
        assert run.calls.spent().calls == len(answered) == len(set(answered))
    if all(call["fate"] == "answered" for call in calls) and max_tokens is max_cost is None:
        assert len(answered) == len(calls)


def test_a_call_waits_for_those_in_flight_before_the_cap_refuses_it():
    async def spend(_):
        async with budget.holding(Amount(60)) as hold:
            await pause(3)
            hold.amount = Amount(10)

    budget = Budget(100, None, Amount())
    anyio.run(each, range(5), spend)
    with pytest.raises(CapReached, match="50 of --max-tokens 100"):
        anyio.run(spend, None)


def test_the_roster_refuses_by_type():
    roster = Roster(charter(1, roles=("fixer",)), lambda agent, joins: None)
    one, two = Agent(name="one", role="fixer"), Agent(name="two", role="fixer")
    roster.join(one)
    for agent, refusal in ((one, AlreadyJoined), (two, SwarmFull)):
        with pytest.raises(refusal):
            roster.join(agent)
    roster.leave(one)
    with pytest.raises(NotJoined):
        roster.leave(one)
    with pytest.raises(RoleNotChartered):
        roster.join(Agent(name="three", role="finder"))
    roster.join(two)
    assert roster.agents == (two,)


@pytest.mark.parametrize("flag", ["--max-tokens", "--max-cost"])
def test_a_cap_stops_the_run_and_a_higher_one_ends_it(flag, swarm, server, code, out):
    whole = swarm(*code, "--out", out.with_name("whole"), "--json").json["usage"]["calls"]
    with Journal.opened(RunFolder.find(None)) as journal:
        [first_call] = journal.file.run("SELECT most_tokens, most_cost FROM calls LIMIT 1")
    cap = first_call[flag == "--max-cost"]
    server.calls.clear()
    stopped = swarm(*code, flag, cap, "--out", out, "--json", code=3).json
    usage = stopped["usage"]
    spent = (
        usage["cost"] if flag == "--max-cost" else usage["input_tokens"] + usage["output_tokens"]
    )
    assert 0 < spent <= cap
    assert flag in stopped["missing"][0]
    assert usage["calls"] == len(server.calls) < whole
    swarm("resume", code=3)
    swarm("resume", flag, cap * 100)
    assert len(server.calls) == whole
    assert delivered(out) == delivered(out.with_name("whole"))


def test_an_unknown_price_is_shown_so_and_refuses_max_cost(swarm, server, code, out):
    unlisted = [*code, "--model", "openai:home-made", "--out", out]
    assert "--max-tokens" in swarm(*unlisted, "--max-cost", 5, code=2).err
    assert (server.calls, out.exists()) == ([], False)
    ended = swarm(*unlisted)
    assert "cost unknown" in ended.out
    assert "cost unknown" in ended.err
    assert json.loads((out / "result.json").read_text())["usage"]["cost"] is None


def test_max_tokens_takes_the_place_of_a_max_cost_that_cannot_be_kept(swarm, server, code):
    swarm(*code, "--max-cost", 0, code=3)
    unlisted = ["--model", "openai:home-made"]
    assert "--max-tokens instead" in swarm("resume", *unlisted, code=2).err
    ended = swarm("resume", *unlisted, "--max-tokens", 1, code=3)
    assert "--max-tokens is the cap" in ended.err
    assert "Give a higher --max-tokens" in ended.out


def test_the_estimate_comes_before_the_first_call(swarm, server, code):
    said = swarm(*code, "--max-tokens", 0, code=3).err
    assert "Expected, if the task concerns every segment: about" in said
    assert server.calls == []


def test_usage_is_the_providers_by_phase_and_role(swarm, server, code):
    server.model = lambda *asked: Answer(scenes.model(*asked), cached_tokens=7, thinking_tokens=5)
    usage = swarm(*code, "--json").json["usage"]
    calls = len(server.calls)
    assert (usage["cached_tokens"], usage["thinking_tokens"]) == (7 * calls, 5 * calls)
    by_role = {name: tally["calls"] for name, tally in usage["by_role"].items()}
    by_phase = {name: tally["calls"] for name, tally in usage["by_phase"].items()}
    assert by_role == {"coordinator": 2, "finder": calls - 8, "fixer": 5, "reviewer": 1}
    assert by_phase == {"deliberate": calls - 6, "mutate": 4, "validate": 2}


@pytest.mark.slow
def test_a_hundred_segments_get_through_a_flaky_service(swarm, server, tmp_path, monkeypatch):
    code = [*scenes.repository(tmp_path / "src", 100), "--sandbox", "none", "--max-agents", 32]
    faults, injected = flaky(0.3), []
    server.faults = lambda call: injected.append(fault := faults(call)) or fault
    monkeypatch.setenv("SWARM_REQUEST_TIMEOUT", "2")
    result = swarm(*code, "--out", "flaky", "--json").json
    assert len(json.loads(Path("flaky/topology.json").read_text())["segments"]) >= 100
    # No clean run does with less than a proposal and an edit for each module.
    clean = 2 * 100
    assert HANG in injected
    assert 1.25 * clean < len(injected) <= 1.6 * clean
    assert result["usage"]["calls"] == injected.count(None)
    assert (result["violations"], result["warnings"]) == ([], [])
    patch = Path("flaky/changes.patch").read_text().splitlines()
    assert Counter(line[1:] for line in patch if line[:1] == "+" != line[1:2]) == {
        "def assist(value):": 1,
        "from pkg.base import assist": 100,
        '    return assist("final")': 100,
    }
