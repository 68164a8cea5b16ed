# Each target makes the virtual environment that it needs, so Python 3.11+ and make are enough.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
# Inside .venv, the only place where `openenv validate` accepts symbolic links.
HEAVY := .venv/integration/bin
INSTALL := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PINS := pyproject.toml constraints.txt

# Hundreds of tests start the command, and each would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: play test sweep lint format integration bench screenshots

play: .venv/.core
	@$(BIN)/curator-tui $(ARGS)

test: .venv/.dev
	$(BIN)/pytest --numprocesses auto -m "not sweep" $(ARGS)

sweep: .venv/.dev
	$(BIN)/pytest --numprocesses auto -m sweep $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

integration: .venv/integration/.ready
	$(HEAVY)/pytest tests/integration $(ARGS)

bench: .venv/.dev .venv/integration/.ready
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/.dev
	$(BIN)/python scripts/screenshots.py

$(BIN)/python $(HEAVY)/python:
	@test -n "$(PYTHON)" || { echo "curator-tui needs Python 3.11 or newer." >&2; exit 1; }
	$(PYTHON) -m venv $(@:/bin/python=)

.venv/.core: $(PINS) | $(BIN)/python
	$(BIN)/python $(INSTALL) --editable .
	@touch $@

.venv/.dev: $(PINS) | $(BIN)/python
	$(BIN)/python $(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.core

.venv/integration/.ready: $(PINS) requirements/integration.txt | $(HEAVY)/python
	$(HEAVY)/python $(INSTALL) --requirement requirements/integration.txt --editable ".[test,hf,ray]"
	@touch $@
