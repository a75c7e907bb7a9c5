"""What only a container promises."""

import signal
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import anyio
import pytest

from sandboxes import SandboxOptions, clean, containers, engine_answers, open_runner
from sandboxes.engine import engine
from sandboxes.protocol import SandboxUnavailable
from tests.images import base_image
from tests.sandboxes.runs import containers_of, detail, run_once, statuses
from tests.trees import read_tree, snapshot_of, write_tree

pytestmark = [pytest.mark.anyio, pytest.mark.docker]

SCRIPT = "sh check.sh"
CONNECT = """python -c "import socket; socket.create_connection(('{}', {}), 3)" """
HOLDER = """
import sys, anyio
from sandboxes import SandboxOptions, open_runner
from tests.trees import snapshot_of

async def main():
    options = SandboxOptions("docker", image=sys.argv[1], run_id=sys.argv[2], test="sh check.sh")
    async with open_runner(options) as runner:
        await runner.run(snapshot_of({"check.sh": "true"}), owner="a")
        print("up", flush=True)
        await runner.run(snapshot_of({"check.sh": "sleep 600"}), owner="a")

anyio.run(main)
"""


@pytest.fixture
def options():
    chosen = SandboxOptions("docker", image=base_image(), run_id=uuid.uuid4().hex, test=SCRIPT)
    yield chosen
    assert containers_of(chosen.run_id) == []


@pytest.fixture
def network(options):
    with engine() as client:
        made = client.networks.create(f"swarm-test-{options.run_id}", internal=True)
        yield made
        made.remove()


def script(text):
    return snapshot_of({"check.sh": text})


async def test_a_server_on_the_host_is_out_of_reach(options, network):
    addresses = ["127.0.0.1", network.attrs["IPAM"]["Config"][0].get("Gateway", "127.0.0.1")]
    for address in addresses:
        try:
            server = socket.create_server((address, 0))
        except OSError:
            continue  # the engine is in a virtual machine, and the address is not this host's
        with server:
            files = {"check.sh": CONNECT.format(*server.getsockname())}
            assert (await run_once(files, test=SCRIPT)).cases[0].status == "passed"  # the control
            run = await run_once(files, options)
        assert "refused" in run.output or "unreachable" in run.output


async def test_a_named_network_reaches_its_database(options, network):
    serve = "import socket; s = socket.create_server(('', 5432)); print(flush=True); s.accept()"
    with engine() as client:
        database = client.containers.run(
            options.image, ["python", "-c", serve], network=network.name, detach=True
        )
        try:
            next(database.logs(stream=True))
            database.reload()
            address = database.attrs["NetworkSettings"]["Networks"][network.name]["IPAddress"]
            files = {"check.sh": CONNECT.format("$DB", 5432)}
            run = await run_once(files, options, network=network.name, env={"DB": address})
        finally:
            database.remove(force=True)
    assert run.cases[0].status == "passed", run.output


async def test_the_source_and_the_keys_are_out_of_reach(options, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up-key")
    text = f"env; echo x > {tmp_path}/check.sh; echo x > check.sh; echo x > /usr/bin/x; echo ended"
    source = read_tree(write_tree(tmp_path, {"check.sh": text}))
    run = await run_once(source, options)
    assert "ended" in run.output
    assert "made-up-key" not in run.output
    assert "/usr/bin/x: Permission denied" in run.output
    assert read_tree(tmp_path) == source


async def test_containers_are_locked_down(options):
    async with open_runner(options) as runner:
        run = await runner.run(script("id -u; grep CapBnd /proc/self/status"), owner="a")
        with engine() as client:
            facts = client.api.inspect_container(containers_of(options.run_id)[0])
    assert run.output.split() == ["65534", "CapBnd:", "0" * 16]
    limits = facts["HostConfig"]
    assert (facts["Mounts"], limits["NetworkMode"]) == ([], "none")
    assert (limits["Memory"], limits["PidsLimit"]) == (options.memory, containers.MAX_PROCESSES)


async def test_a_memory_hog_fails_its_own_test(options):
    tests = """
        import mmap, unittest
        class T(unittest.TestCase):
            def test_a_heap(self):
                [bytes(1) * 2**20 for _ in range(600)]
            def test_b_shared(self):
                space = mmap.mmap(-1, 600 * 2**20)
                for at in range(0, len(space), 4096): space[at] = 1
    """
    run = await run_once({"test_it.py": tests}, options, test=None, memory=128 * 2**20)
    assert set(statuses(run).values()) == {"failed"}
    assert "MemoryError" in detail(run, "heap")
    assert "memory" in detail(run, "shared")


@pytest.mark.slow
async def test_an_owner_keeps_its_container_until_it_is_evicted(options):
    async with open_runner(replace(options, max_sandboxes=2)) as runner:

        async def visit(owner):
            run = await runner.run(script("echo x >> ~/visits; wc -l < ~/visits"), owner=owner)
            assert len(containers_of(options.run_id)) <= 2
            return int(run.output)

        assert [await visit(owner) for owner in "abacab"] == [1, 1, 2, 1, 3, 1]
        async with anyio.create_task_group() as group:
            for owner in "adeb":
                group.start_soon(visit, owner)


async def test_cancelling_a_run_removes_its_container(options):
    async with open_runner(options) as runner:
        await runner.run(script("true"), owner="a")
        with anyio.move_on_after(1):
            await runner.run(script("sleep 600"), owner="a")
        assert containers_of(options.run_id) == []


async def test_an_error_removes_every_container(options):
    async def fail():
        async with open_runner(options) as runner:
            await runner.run(script("true"), owner="a")
            raise LookupError(len(containers_of(options.run_id)))

    with pytest.raises(LookupError, match="1"):
        await fail()


@contextmanager
def another_run(options):
    command = [sys.executable, "-c", HOLDER, options.image, options.run_id]
    with subprocess.Popen(
        command,
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        # A test run started in the background would pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == b"up\n"
            yield process
        finally:
            process.kill()


def test_ctrl_c_removes_every_container(options):
    with another_run(options) as process:
        assert containers_of(options.run_id)
        process.send_signal(signal.SIGINT)
        process.wait(60)


def test_clean_removes_a_killed_run_and_spares_a_live_one(options):
    with another_run(options) as process:
        assert clean(options.run_id) == []
        process.kill()
        process.wait()
    assert clean("another run") == []
    assert [line.split()[0] for line in clean(options.run_id)] == ["container", "folder"]


async def test_a_container_killed_from_outside_is_no_test_failure(options):
    async def kill():
        with engine() as client:
            box = client.containers.get(containers_of(options.run_id)[0])
            while box.exec_run(["test", "-e", "/swarm/tree/began"]).exit_code:
                await anyio.sleep(0.1)
            box.kill()

    async with open_runner(options) as runner, anyio.create_task_group() as group:
        await runner.run(script("true"), owner="a")
        group.start_soon(kill)
        with pytest.raises(SandboxUnavailable):
            await runner.run(script("touch began; sleep 600"), owner="a")
        assert (await runner.run(script("true"), owner="a")).cases[0].status == "passed"


async def test_an_engine_that_is_gone_is_no_test_failure(options, monkeypatch, tmp_path):
    async with open_runner(options) as runner:
        await runner.run(script("true"), owner="a")
        with monkeypatch.context() as patch:
            patch.setenv("DOCKER_HOST", f"unix://{tmp_path}/s")
            assert not engine_answers()
            with pytest.raises(SandboxUnavailable, match="Start Docker"):
                await runner.run(script("true"), owner="a")


@pytest.mark.skipif(
    sys.platform != "linux", reason="the host's Python runs in Linux containers only"
)
async def test_where_no_image_can_be_pulled_the_hosts_python_serves(options, monkeypatch):
    real = containers.image_id
    monkeypatch.setattr(containers, "pull", lambda client, name: "no route")
    monkeypatch.setattr(containers, "image_id", lambda c, n: None if "slim" in n else real(c, n))
    modules = "ssl, sqlite3, zlib, ctypes, getpass"
    files, said = {"check.sh": f"python -c 'import {modules}'"}, []
    run = await run_once(files, options, image=None, notify=said.append)
    assert run.warnings[0] not in said
    assert run.cases[0].status == "passed", run.output
    assert "made from this machine's Python" in run.warnings[0]
    assert "Check --image" in (await run_once({}, options, image="absent")).setup_error
    assert "docker network ls" in (await run_once({}, options, network="absent")).setup_error
