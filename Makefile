PYTHON ?= python3
BIN := .venv/bin
BENCH ?= mapping orchestration large_tree

# The tests start Python hundreds of times, which is slow with no cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-quick test-slow lint format docs demo bench installs

# Side by side, since mypy uses one core for a minute.
test: .venv/installed
	$(MAKE) -j2 lint test-quick

test-quick: .venv/installed
	$(BIN)/pytest -n auto -m 'not slow'

test-slow: .venv/installed
	$(BIN)/pytest -n auto -m slow

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: .venv/installed
	$(BIN)/python -m tests.schemas
	$(BIN)/python -m tests.cli_page

bench: .venv/installed
	set -e; for name in $(BENCH); do $(BIN)/python -m tests.benchmarks.$$name; done

installs: .venv/installed
	$(BIN)/python -m tests.installs

demo: .venv/installed
	$(BIN)/swarm demo first-run

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --prefer-binary -c constraints.txt -e '.[anthropic,cluster,local,bench,dev]'
	touch $@
