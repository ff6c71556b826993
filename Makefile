PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS := $(basename $(notdir $(wildcard tests/benchmarks/bench_*.py)))

.PHONY: demo test test-long lint lint-js bench simulate soak appliance

demo: .venv/installed
	@$(BIN)/tableside demo

test: .venv/installed-dev
	@$(BIN)/python -m compileall -q controller firmware_protocol calibration
	$(BIN)/pytest -n 4 --dist worksteal -m "not long"

test-long: .venv/installed-dev
	$(BIN)/pytest -n 4 --dist worksteal -m long

lint: .venv/installed-dev lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-js: .ci/node_modules
	.ci/node_modules/.bin/biome ci --config-path .ci --error-on-warnings controller calibration
	.ci/node_modules/.bin/tsc --project .ci

bench: .venv/installed-dev
	@$(BIN)/python -m compileall -q controller firmware_protocol calibration
	@set -e; for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m tests.benchmarks.$$name; done

simulate: .venv/installed-dev
	$(BIN)/python -m tests.simulation --coups 1000000 --jobs 2

soak: .venv/installed-dev
	$(BIN)/python -m tests.support.crashes 200
	$(BIN)/python -m tests.studio.soak 100
	$(BIN)/python -m tests.support.fuzz 10000
	$(BIN)/pytest tests/demo/soak_demo.py

appliance: .venv/installed-dev
	@command -v qemu-system-aarch64 mmdebstrap >/dev/null || { echo "make appliance needs: apt install qemu-system-arm qemu-utils qemu-user-static binfmt-support mmdebstrap"; exit 1; }
	$(BIN)/python -m tests.appliance

.ci/node_modules: .ci/package.json
	@command -v npm >/dev/null || { echo "make lint needs Node 18 or later, and npm: apt install npm"; exit 1; }
	npm install --prefix .ci --no-package-lock --no-audit --no-fund
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tableside needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
