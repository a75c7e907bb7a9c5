"""A map is the same cold, warm and on any number of cores, whatever befalls the cache."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from segmenters.extraction import cache, gather, pool
from segmenters.extraction.facts import Job, extract
from segmenters.index import Index
from segmenters.repository import map_repository
from tests.trees import snapshot_of, write_tree

PADDING = "# Long enough to be worth a cache and two processes.\n" * 1_000
FILES = {
    **{
        f"shop/m{n}.py": f"from . import m{(n + 1) % 18}\n\ndef größe{n}(a, b={n}): ...\n{PADDING}"
        for n in range(18)
    },
    "shop/__init__.py": "",
    "shop/broken.py": "def f(:\n",
    "shop/crlf.py": "import shop.m1\r\nclass A:\r\n    x: int\r\n",
    "web/a.ts": "import { b } from './b';\nexport class A {}\n",
    "web/b.ts": "export const b = 1;\n",
    "web/same.js": "x = 1\n",
    "web/same.py": "x = 1\n",
}
JOBS = {path: Job(path[path.rindex(".") :], content) for path, content in FILES.items()}


@pytest.fixture(scope="module")
def expected():
    return {path: extract(job) for path, job in JOBS.items()}


@pytest.fixture(autouse=True)
def store(monkeypatch, tmp_path):
    monkeypatch.setenv("SWARM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(pool, "cores", lambda: 1)
    return tmp_path / "cache" / "facts-1.sqlite"


@pytest.fixture
def parsed_here(monkeypatch):
    """The jobs that this process did itself."""
    jobs = []
    monkeypatch.setattr(pool, "extract", lambda job: jobs.append(job) or extract(job))
    return jobs


def mapped(files=FILES):
    return map_repository(Index(snapshot_of(files)), 24_000).model_dump_json()


def test_the_map_is_the_same_in_children_warm_and_in_one_process(monkeypatch, parsed_here):
    monkeypatch.setattr(pool, "cores", lambda: 4)
    cold = mapped()
    assert parsed_here == []
    monkeypatch.setattr(pool, "cores", lambda: 1)
    assert mapped() == cold
    assert parsed_here == []
    monkeypatch.setattr(gather, "WORTH_GATHERING", 10**9)
    assert mapped() == cold
    assert "größe17" in cold
    assert '{"from":"web/a.ts","to":"web/b.ts"' in cold


def test_only_new_content_is_parsed_again(parsed_here):
    mapped()
    parsed_here.clear()
    after = mapped({**FILES, "shop/m3.py": "NEW = 1\n", "moved.py": FILES["shop/m3.py"]})
    assert parsed_here == [Job(".py", "NEW = 1\n")]
    assert '"name":"NEW"' in after


def test_a_changed_indexer_uses_nothing_of_the_last(monkeypatch, tmp_path, parsed_here):
    monkeypatch.setattr(gather, "_PACKAGE", tmp_path)
    monkeypatch.setattr(gather, "_indexer_version", gather._indexer_version.__wrapped__)
    for source in ("old", "new"):
        write_tree(tmp_path, {"languages/deep/go.py": source})
        gather.gather(JOBS)
    assert len(parsed_here) == 2 * len(JOBS)


def flip_a_letter(store):
    store.write_bytes(store.read_bytes().replace(b'"function"', b'"functiom"'))


def change_the_table(store):
    with closing(sqlite3.connect(store)) as db:
        db.executescript("DROP TABLE facts; CREATE TABLE facts (key, other);")


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_letter,
        change_the_table,
        lambda store: store.write_bytes(b"not a database" * 500),
        lambda store: store.write_bytes(store.read_bytes()[:5_000]),
        lambda store: store.write_bytes(store.read_bytes()[:4_096].ljust(16_384, b"\xff")),
    ],
)
def test_a_damaged_cache_changes_nothing_and_mends(damage, store, expected, parsed_here):
    gather.gather(JOBS)
    damage(store)
    parsed_here.clear()
    assert gather.gather(JOBS) == expected
    assert parsed_here
    parsed_here.clear()
    assert gather.gather(JOBS) == expected
    assert parsed_here == []


def test_a_cache_that_cannot_be_made_or_is_locked_costs_only_time(monkeypatch, store, expected):
    store.parent.write_text("a file where the folder should be")
    assert gather.gather(JOBS) == expected
    store.parent.unlink()
    store.mkdir(parents=True)
    assert gather.gather(JOBS) == expected
    store.rmdir()
    monkeypatch.setattr(cache, "_WAIT_S", 0.01)
    with closing(sqlite3.connect(store, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert gather.gather(JOBS) == expected
        assert store.exists()


def test_a_read_only_cache_is_still_read(monkeypatch, store, expected, parsed_here):
    gather.gather(dict(list(JOBS.items())[1:]))
    before, connect = store.read_bytes(), sqlite3.connect
    # File modes don't stop the root user.
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, timeout: connect(f"{path.as_uri()}?mode=ro", uri=True)
    )
    monkeypatch.setattr(cache, "_DAY_S", 1)
    parsed_here.clear()
    assert gather.gather(JOBS) == expected
    assert (len(parsed_here), store.read_bytes()) == (1, before)


def test_the_cache_is_private_and_bounded_and_keeps_what_is_in_use(monkeypatch, store):
    monkeypatch.setattr(cache, "MAX_BYTES", 200_000)
    for day in range(60):
        monkeypatch.setattr(cache.time, "time", lambda day=day: day * 86_400)
        with closing(cache.Cache()) as kept:
            assert day == 0 or dict(kept.get([b"0"])) == {b"0": b"x" * 20_000}
            kept.put({b"%d" % day: b"x" * 20_000})
    assert store.stat().st_size < 250_000
    assert store.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("start", ["raise SystemExit", "print('hello'); " + pool._START])
def test_a_child_that_dies_or_babbles_loses_nothing(start, monkeypatch, expected):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(pool, "_START", start)
    assert gather.gather(JOBS) == expected


def test_a_program_that_embeds_python_is_not_started_again(monkeypatch, expected):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    assert gather.gather(JOBS) == expected


def test_threads_may_gather_at_once(monkeypatch, expected):
    monkeypatch.setattr(pool, "cores", lambda: 2)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(gather.gather, [JOBS, JOBS])) == [expected, expected]


SCRIPT = """
import sys
from segmenters.extraction import cache, pool
from segmenters.index import Index
from segmenters.source import read_source

print("started")
pool.cores, pool._extract_here = lambda: 2, None
# Read the shared cache but use none of it: what the other script left may be worth no process.
read = cache.Cache.get
cache.Cache.get = lambda self, keys: list(read(self, keys))[:0]
print(len(list(Index(read_source(sys.argv[1]).snapshot).symbols())))
"""


def test_two_unguarded_scripts_run_once_each_and_import_nothing_from_their_folder(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    names = ("segmenters/__init__.py", "workers/__init__.py", "json.py", "sitecustomize.py")
    here = write_tree(tmp_path / "here", {**FILES, **dict.fromkeys(names, trap)})
    script = write_tree(tmp_path, {"bin/job.py": SCRIPT}) / "bin/job.py"
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(_):
        command = [sys.executable, script, "."]
        return subprocess.run(command, cwd=here, env=env, capture_output=True, text=True)

    with ThreadPoolExecutor(2) as threads:
        for done in threads.map(run, range(2)):
            assert (done.stdout, done.stderr) == ("started\n21\n", "")
    assert not (tmp_path / "ran").exists()


def test_a_map_loads_nothing_that_only_an_edit_or_a_book_needs(tmp_path):
    """Imports are a third of a warm map."""
    write_tree(tmp_path, {"shop/a.py": "import b", "shop/b.py": "import a"})
    script = (
        "import sys; from swarm.cli import run_command_line; "
        "assert run_command_line(['shop', '--offline']) == 0; print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    loaded = set(done.stdout.decode().split())
    assert "segmenters.partition" in loaded
    assert not loaded & {
        *("arbiter.deliberation", "canon.engine", "sandboxes.runner", "segmenters.prose.reading"),
        *("ast_grep_py", "docker", "jinja2", "libcst", "networkx"),
    }
