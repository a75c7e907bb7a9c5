"""What crosses to a worker, and where a share goes."""

import pickle
import signal
from dataclasses import replace

import anyio
import pytest
from anyio import to_thread

from sandboxes import SandboxOptions, open_runner
from sandboxes.cluster import backend
from sandboxes.cluster.link import Link
from sandboxes.protocol import SetupFailed
from tests.clusters import HOLD, Cluster, wait_until
from tests.images import base_image
from tests.sandboxes.runs import statuses
from tests.trees import snapshot_of

pytestmark = [pytest.mark.anyio, pytest.mark.docker]

KEY = "made-up-key-0123456789"
TESTS = {"test_it.py": "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"}
PASSED = {"test_it.py::T::test_a": "passed"}


@pytest.fixture
def sent(monkeypatch):
    """Each request that leaves this process, with its worker."""
    requests, send = [], Link.send

    async def noted(self, worker, request):
        requests.append((worker, request))
        return await send(self, worker, request)

    monkeypatch.setattr(Link, "send", noted)
    return requests


def options_for(cluster, **settings):
    return SandboxOptions("cluster", image=base_image(), cluster=cluster.address, **settings)


async def test_contents_cross_once_and_a_model_key_never(cluster, sent, monkeypatch):
    monkeypatch.setattr(backend, "BATCH_BYTES", 3000)
    files = {"big": "the bulk", "small": "first draft", ".env": f"KEY={KEY}\n", **TESTS}
    files["wide.env"] = f"KEY={KEY}".encode("utf-16")
    second = snapshot_of({**files, "small": "second draft"})
    async with open_runner(options_for(cluster, withheld=frozenset([KEY]))) as runner:
        run = await runner.run(snapshot_of(files), owner="a")
        shell = await runner.shell(second, "cat big small; echo A=1 >> .env", owner="b", timeout=60)
    assert (run.sandbox, statuses(run)) == ("cluster", PASSED)
    assert shell.output == "the bulksecond draft"
    assert shell.written == {".env": f"KEY={KEY}\nA=1\n".encode()}
    traffic = b"".join(request for _, request in sent)
    assert [traffic.count(text) for text in (b"the bulk", b"first dr", b"second dr")] == [1, 1, 1]
    assert KEY.encode() not in traffic.replace(b"\0", b"")
    assert cluster.containers() == []


async def test_a_cancelled_run_leaves_no_container(cluster):
    async def forever():
        async with open_runner(options_for(cluster, test="sleep 600")) as runner:
            await runner.run(snapshot_of(TESTS), owner="a")

    async with anyio.create_task_group() as group:
        group.start_soon(forever)
        await to_thread.run_sync(wait_until, cluster.containers)
        group.cancel_scope.cancel()
    assert cluster.containers() == []


@pytest.mark.slow
async def test_shares_spread_within_the_cap_and_leave_a_frozen_worker(tmp_path, sent, monkeypatch):
    def testers():
        return {worker for worker, request in sent if pickle.loads(request)[1] == "execute"}

    async def share(runner, owner):
        assert statuses(await runner.run(snapshot_of(TESTS), owner=owner)) == PASSED

    warnings = []
    base_image()
    with Cluster(tmp_path) as cluster:
        cluster.add({"FIRST": HOLD}, {"FIRST": HOLD})
        options = options_for(cluster, warn=warnings.append)
        (tmp_path / "held").touch()
        for cap, expected in ((1, 1), (None, 2)):
            async with (
                open_runner(replace(options, max_sandboxes=cap)) as runner,
                anyio.create_task_group() as group,
            ):
                group.start_soon(share, runner, "a")
                group.start_soon(share, runner, "b")
            assert (len(testers()), warnings) == (expected, [])

        (tmp_path / "held").unlink()
        monkeypatch.setattr("sandboxes.cluster.link.parse_timedelta", lambda setting: 6)
        async with open_runner(options) as runner, anyio.create_task_group() as group:
            group.start_soon(share, runner, "a")
            frozen = await to_thread.run_sync(cluster.holder)
            frozen.send(signal.SIGSTOP)
        assert f"Lost the worker {frozen.address}" in warnings[0]
        assert "no answer for 6 seconds" in warnings[0]
        frozen.send(signal.SIGCONT)  # it finds the run silent, and tidies up by itself
        wait_until(lambda: not cluster.containers())


@pytest.mark.slow
async def test_a_worker_that_comes_back_at_its_address_serves_again(tmp_path, monkeypatch):
    def restart():
        worker = cluster.holder()
        port = worker.address.rpartition(":")[2]
        worker.end()
        wait_until(lambda: warnings and links[0].departures)
        cluster.add({}, port=port)

    warnings, links, dial = [], [], Link.dial
    monkeypatch.setattr(Link, "dial", lambda self, name: links.append(self) or dial(self, name))
    monkeypatch.setattr("sandboxes.cluster.fleet.GRACE_SECONDS", 30)
    base_image()
    with Cluster(tmp_path) as cluster:
        cluster.add({"FIRST": HOLD})
        options = options_for(cluster, warn=warnings.append, run_id=f"back-{cluster.address}")
        async with open_runner(options) as runner, anyio.create_task_group() as group:
            group.start_soon(to_thread.run_sync, restart)
            assert statuses(await runner.run(snapshot_of(TESTS), owner="a")) == PASSED
        assert cluster.containers() == []


@pytest.mark.slow
async def test_an_environment_that_fails_on_one_worker_is_no_setup_error(tmp_path, monkeypatch):
    async def find(self, key):
        if self.line.worker == max(worker.address for worker in cluster.workers):
            raise SetupFailed("Its disk is odd.")
        return await usual(self, key)

    async def share(owner):
        assert statuses(await runner.run(snapshot_of(TESTS), owner=owner)) == PASSED

    warnings, usual = [], backend.WorkerBackend.find
    monkeypatch.setattr(backend.WorkerBackend, "find", find)
    base_image()
    with Cluster(tmp_path) as cluster:
        cluster.add({}, {})
        options = options_for(cluster, warn=warnings.append)
        async with open_runner(options) as runner, anyio.create_task_group() as group:
            group.start_soon(share, "a")
            group.start_soon(share, "b")
    assert ["Its disk is odd." in warning for warning in warnings] == [True]
