"""`--cluster`, against real scheduler and worker processes on loopback."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import dask.config
import pytest

from sandboxes import SandboxOptions
from swarm import doctor
from swarm.cli import run_command_line
from tests.clusters import HOLD, NO_SWARM, Cluster, wait_until
from tests.images import base_image
from tests.loopback import SPECS, Loopback
from tests.swarm.agents.scripts import changed_lines, rewrite, script
from tests.swarm.runs.processes import Spawned
from tests.trees import write_tree

KEY = "made-up-key-0123456789"
SHOP = {
    "shop/cart.py": "def total():\n    return 3\n",
    "shop/test_cart.py": """
        import unittest
        from cart import total
        class T(unittest.TestCase):
            def test_it(self): self.assertEqual(total(), 3)
    """,
    "canon.jsonl": '{"kind": "rename", "target": "total", "to": "subtotal"}\n',
}
RENAME = ["shop", "--canon", "canon.jsonl", "--offline", "--out", "out"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """A machine of its own, so that `swarm clean` finds nothing of other tests."""
    monkeypatch.chdir(write_tree(tmp_path, SHOP))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(socket, "gethostname", lambda: str(tmp_path))
    return tmp_path


@pytest.fixture
def swarm(capsys):
    def run(*arguments):
        code = run_command_line(list(map(str, arguments)))
        said = "".join(capsys.readouterr())
        assert "Traceback" not in said
        return code, " ".join(said.split())

    return run


@pytest.fixture
def rename(swarm):
    return partial(swarm, *RENAME, "--image", base_image(), "--cluster")


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"


def result(here):
    return json.loads((here / "out/result.json").read_text())


def meanwhile(strike, run):
    with ThreadPoolExecutor() as pool:
        struck = pool.submit(strike)
        outcome = run()
        struck.result()
    return outcome


@pytest.mark.docker
def test_a_killed_workers_share_is_run_again(here, rename):
    (here / "shop/.env").write_text(f"OPENAI_API_KEY={KEY}\n")
    with Cluster(here / "cluster") as cluster:
        cluster.add({"FIRST": HOLD}, {"FIRST": HOLD})
        code, said = meanwhile(lambda: cluster.holder().end(), lambda: rename(cluster.address))
        assert (code, result(here)["status"]) == (0, "verified"), said
        assert cluster.containers() == []
        # The dead worker's store went with its containers.
        assert list(cluster.folder.glob("swarm-run-*")) == []
    found = result(here)
    assert found["tests"]["sandbox"] == "cluster"
    assert {file["sandbox"] for file in found["files"]} == {"cluster"}
    assert found["tests"]["baseline"]["passed"] == found["tests"]["final"]["passed"] == 1
    assert [w for w in found["warnings"] if w.startswith("Lost the worker tcp://127.0.0.1:")]
    assert [w for w in found["warnings"] if w.startswith(".env holds a model key")]


@pytest.mark.docker
@pytest.mark.slow
def test_with_no_worker_left_a_run_stops_is_cleaned_and_resumes(here, rename, swarm, monkeypatch):
    monkeypatch.setattr("sandboxes.cluster.fleet.GRACE_SECONDS", 0.5)
    with Cluster(here / "cluster") as cluster:
        code, said = rename(cluster.address)
        assert code == 3
        assert f"has no worker. Start one: dask worker {cluster.address}" in said

        cluster.add({"FIRST": HOLD})
        code, said = meanwhile(lambda: cluster.holder().end(), lambda: swarm("resume", "out"))
        assert (code, result(here)["status"], result(here)["tests"]) == (3, "stopped", None)
        assert "no worker that can run tests" in said
        assert len(cluster.containers()) == 1

        cluster.add({})
        code, said = swarm("clean", "--cluster", cluster.address)
        assert (code, cluster.containers()) == (0, [])
        assert "Removed container swarm-" in said
        assert swarm("resume", "out")[0] == 0
    assert (result(here)["status"], result(here)["tests"]["sandbox"]) == ("verified", "cluster")


@pytest.mark.docker
@pytest.mark.slow
def test_a_killed_run_and_a_killed_scheduler_leave_no_container(here, swarm):
    image = base_image()
    with Cluster(here / "cluster") as cluster:
        cluster.add({"FIRST": HOLD})
        run = Spawned([*RENAME, "--image", image, "--cluster", cluster.address], {}, here)
        cluster.holder()
        assert "Nothing was left" in swarm("clean", "--cluster", cluster.address)[1]
        assert len(cluster.containers()) == 1
        run.kill()
        assert "Removed the sandboxes of the run" in swarm("clean", "--cluster", cluster.address)[1]
        assert cluster.containers() == []

        def kill_scheduler():
            wait_until((cluster.folder / "held").exists)
            cluster.scheduler.end()

        (cluster.folder / "held").unlink()
        code, said = meanwhile(kill_scheduler, lambda: swarm("resume", "out"))
        assert (code, result(here)["status"]) == (3, "stopped")
        assert f"scheduler at {cluster.address} went away" in said
        wait_until(lambda: not cluster.containers())
    assert swarm("resume", "out", "--cluster", "none")[0] == 0
    assert (result(here)["status"], result(here)["tests"]["sandbox"]) == ("verified", "docker")


@pytest.mark.docker
@pytest.mark.slow
def test_unfit_workers_are_named_and_left_out(here, rename, swarm, monkeypatch):
    image = base_image()
    monkeypatch.setattr(doctor, "SandboxOptions", lambda kind: SandboxOptions(kind, image=image))
    monkeypatch.setattr(doctor, "_image_and_index", _nothing_tried)
    unfit = {
        "No Docker engine answers there": {"DOCKER_HOST": f"unix://{here}/absent"},
        "It has Swarm 0.0.1,": {
            "FIRST": "import sandboxes.cluster.service as s; s.VERSION='0.0.1'"
        },
        "It lacks Swarm": NO_SWARM,
    }
    with Cluster(here / "cluster") as cluster:
        workers = dict(zip(unfit, cluster.add(*unfit.values()), strict=True))
        code, said = rename(cluster.address)
        assert code == 3
        assert [why for why, w in workers.items() if f"{w.address}: {why}" not in said] == []

        [fit] = cluster.add({})
        code, said = swarm("doctor", "--cluster", cluster.address)
        assert code == 1
        assert "workers that can run tests: 1 of 4" in said
        assert f"ok worker {fit.address}" in said
        assert [why for why in unfit if why not in said] == []
        assert swarm("resume", "out")[0] == 0
        assert sum("is left out" in warning for warning in result(here)["warnings"]) == 3
        fit.end(signal.SIGTERM)
        assert cluster.containers() == []


@pytest.mark.docker
@pytest.mark.slow
def test_a_worker_with_a_shell_mends_a_bug_there(here, swarm, monkeypatch):
    (here / "shop/cart.py").write_text("def total():\n    return 4\n")
    write_tree(
        here, {"shop/test_as_is.py": SHOP["shop/test_cart.py"].replace("total(), 3", "1, 1")}
    )
    task = ["shop", "--task", "Mend it.", "--rounds", 0, "--worker", "agent", "--out", "out"]
    task += ["--model", SPECS["openai"], "--image", base_image()]
    model = script(rewrite("cart.py", "return 4", "return 3"), owning="cart.py")
    with Cluster(here / "cluster") as cluster, Loopback(model) as server:
        cluster.add({}, threads=2)
        for name, value in server.keys.items():
            monkeypatch.setenv(name, value)
        code, said = swarm(*task, "--cluster", cluster.address)
    assert (code, result(here)["status"]) == (0, "verified"), said
    assert result(here)["tests"]["fixed"] == ["test_cart.py::T::test_it"]
    assert changed_lines(here / "out") == ["-    return 4", "+    return 3"]


async def _nothing_tried(has_engine):
    return [doctor.Check("base image", True, ""), doctor.Check("package index", True, "")]


def certificate(folder, name):
    """Self-signed, so it is its own authority."""
    key, cert = folder / f"{name}.key", folder / f"{name}.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    made = ["openssl", *request.split(), "-keyout", key, "-out", cert]
    subprocess.run(made, check=True, capture_output=True)
    return str(cert), str(key)


def as_client(authority, cert, key):
    names = ("ca-file", "client.cert", "client.key")
    values = zip(names, (authority, cert, key), strict=True)
    return dask.config.set({f"distributed.comm.tls.{name}": value for name, value in values})


@pytest.mark.docker
@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl to make certificates")
@pytest.mark.slow
def test_over_tls_only_a_trusted_certificate_gets_in(here, rename, swarm, monkeypatch):
    cert, key = certificate(here, "cluster")
    with Cluster(here / "tls", "--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key) as tls:
        tls.add({})
        code, said = rename(tls.address)
        assert (code, "TLS__CA_FILE" in said, (here / "out").exists()) == (2, True, False)
        with as_client(cert, cert, "absent.key"):
            assert "certificates can't be loaded" in rename(tls.address)[1]
        with monkeypatch.context() as hurried:
            hurried.setattr("sandboxes.cluster.link.CONNECT_SECONDS", 1)
            code, said = rename(tls.address.replace("tls:", "tcp:"))
            assert (code, "use tls://" in said) == (3, True)
            with as_client(cert, *certificate(here, "stranger")):
                code, said = swarm("resume", "out", "--cluster", tls.address)
            assert (code, "one CA signed both" in said) == (3, True)
        with as_client(cert, cert, key):
            assert swarm("resume", "out")[0] == 0
    assert (result(here)["status"], result(here)["tests"]["sandbox"]) == ("verified", "cluster")


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1:8786", "tcp://127.0.0.1", "tcp://:8786", "tcp://127.0.0.1:99999", "tcp://["),
        *("http://127.0.0.1:8787", "tcp://127.0.0.1:1/status", "tcp://me:hunter2@127.0.0.1:1"),
        *("tcp://a..b:1", "tcp://127.0.0.1:0"),
    ],
)
def test_a_bad_address_is_refused_before_a_run_is_made(here, swarm, address):
    for command in (RENAME, ["doctor"], ["clean"]):
        code, said = swarm(*command, "--cluster", address)
        assert (code, "://HOST:PORT" in said, "hunter2" in said) == (2, True, False)
    assert not (here / "out").exists()


def test_what_cannot_work_is_said_in_a_sentence(here, swarm, closed_port, monkeypatch):
    rename = partial(swarm, *RENAME, "--cluster", closed_port)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    refusals = {
        "--cluster none": rename("--sandbox", "local"),
        "--env GEMINI_API_KEY holds a model key": rename("--env", "GEMINI_API_KEY"),
        "--test holds a model key": rename("--test", f"TOKEN={KEY} make test"),
    }
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "distributed", None)
        refusals["swarm-editor[cluster]"] = rename()
    for words, (code, said) in refusals.items():
        assert (code, words in said, KEY in said) == (2, True, False), said
    code, said = rename()
    assert (code, f"No scheduler answers at {closed_port}" in said) == (3, True)


def test_a_source_cannot_choose_a_cluster(here, swarm, closed_port, monkeypatch):
    files = {"swarm.toml": f'cluster = "{closed_port}"', ".env": f"SWARM_CLUSTER={closed_port}"}
    write_tree(here / "shop", files)
    code, said = swarm(*RENAME)
    assert (code, result(here)["tests"]["sandbox"]) == (0, None)
    assert "Ignored cluster in the source's own swarm.toml" in said
    assert "Ignored SWARM_CLUSTER in the source's own .env" in said
    monkeypatch.chdir(here / "shop")
    assert swarm("clean")[0] == 0
    monkeypatch.setenv("SWARM_CLUSTER", closed_port)
    assert swarm("clean")[0] == 3
