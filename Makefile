PYTHON ?= python3
BIN := .venv/bin
# Installs a Debian package where that needs no password; elsewhere says what is missing.
APT = { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq $(1); } || echo "Please install $(1)."

.PHONY: bench parity demo test lint seccomp bubblewrap browser

demo: .venv/installed seccomp
	$(BIN)/grader demo --out out/demo

test: lint seccomp bubblewrap browser
	$(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

seccomp: .venv/installed
	@[ "$$(uname)" != Linux ] || $(BIN)/python -c "import pyseccomp" 2>/dev/null || $(call APT,libseccomp2)

bubblewrap:
	@[ "$$(uname)" != Linux ] || command -v bwrap >/dev/null || $(call APT,bubblewrap)

browser:
	@command -v chromium >/dev/null || $(call APT,chromium)

bench: .venv/installed-dev .venv/peers/installed seccomp
	$(BIN)/python -m bench .venv/peers
	$(BIN)/python -m bench.programs
	$(BIN)/python -m bench.suites .venv/peers
	$(BIN)/python -m bench.features
	$(BIN)/python -m bench.marking
	$(BIN)/python -m bench.authoring
	PYTHONPATH=tests $(BIN)/python -m bench.similar .venv/peers

parity: .venv/installed .venv/peers/installed seccomp
	$(BIN)/python -m bench.parity .venv/peers

.venv/peers/installed: bench/requirements.txt
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/pip install --quiet --requirement bench/requirements.txt
	touch $@

# The demo and each person's commands on other Pythons, and on Windows' under Wine: see docs/installing.md.
.PHONY: test-systems
test-systems: seccomp
	@command -v micromamba >/dev/null || { echo "Please install micromamba."; exit 1; }
	@command -v wine >/dev/null || $(call APT,--no-install-recommends wine wine64)
	PYTHON=$(PYTHON) tests/systems/run.sh .venv/systems $(SYSTEMS)
