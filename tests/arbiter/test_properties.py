"""Workers that say anything at all, answering in any order."""

import hashlib
import json
import random

import anyio.lowlevel
from hypothesis import given, settings
from hypothesis import strategies as st

from canon.log import FIRST_HASH
from tests.arbiter.shop import Sitting, first_options, proposing, rename, round_of
from tests.canon.runs import carry_out

TARGETS = ["Cart", "Cart.net_total", "tax_rate", "tax_free", "ring", "invented"]
SEEDS = st.integers(0, 10**6)


def sitting(seed, order=0):
    shuffle = random.Random(order)

    async def late(reply):
        for _ in range(shuffle.randrange(12)):
            await anyio.lowlevel.checkpoint()
        return reply

    def worker(request):
        number = round_of(request)
        draw = random.Random(f"{seed} {request.segment} {number}")
        said = [rename(draw.choice(TARGETS), f"name_{draw.randrange(3)}") for _ in range(2)]
        said.append({"kind": "rule", "text": f"said by {request.segment} in round {number}"})
        return late(proposing(*draw.sample(said, draw.randrange(4)), topic=draw.choice(["", "t"])))

    return Sitting(worker, lambda request: late(first_options(request)))


@settings(max_examples=15)
@given(SEEDS, SEEDS, SEEDS)
def test_the_order_of_replies_never_changes_the_canon(seed, one, other):
    first, second = sitting(seed, one).plan(), sitting(seed, other).plan()
    assert first.canon.jsonl() == second.canon.jsonl()
    assert first.directives == second.directives


@settings(max_examples=15)
@given(SEEDS, SEEDS)
def test_no_worker_sees_a_reply_of_its_own_round(seed, order):
    run = sitting(seed, order)
    plan = run.plan()
    for request in run.worker.requests:
        number, text = round_of(request), request.system + request.prompt
        assert f"in round {number}" not in text
        late = [line for line in plan.canon.lines if line.round >= number]
        assert not any(f"\n{line.id} {{" in text for line in late)
        rules = [line for line in plan.canon.active if line.decision.kind == "rule"]
        assert all(line.decision.text in text for line in rules if line.round < number)


@settings(max_examples=15)
@given(SEEDS)
def test_the_log_only_grows_is_chained_and_can_be_carried_out(seed):
    logs = [sitting(seed).plan(rounds).canon for rounds in (1, 3)]
    assert logs[1].jsonl().startswith(logs[0].jsonl())
    previous = FIRST_HASH
    for line in logs[1].jsonl().splitlines():
        assert json.loads(line)["previous"] == previous
        previous = hashlib.sha256(line.encode()).hexdigest()
    done = carry_out(logs[1].active, sitting(seed).deliberation.material.index)
    assert len(done.lines) == len(logs[1].active)


@settings(max_examples=15)
@given(SEEDS, st.integers(0, 5))
def test_rounds_always_end_and_say_how(seed, rounds):
    run = sitting(seed)
    plan = run.plan(rounds)
    assert len(run.speakers()) == plan.rounds <= rounds
    warned = any(event.kind == "notice" and "last word" in event.text for event in run.events)
    assert warned == (not plan.converged)
    assert plan.converged or plan.rounds == rounds
