# Every target sets up what it needs, in .venv.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock

.PHONY: demo test lint bench wheel lock

demo: .venv/has-passdown
	$(BIN)/passdown demo
	@echo "To have the passdown command in this shell, first run: . $(BIN)/activate"

test: .venv/has-tools
	PASSDOWN_POSTGRES_BIN="$$(sh .ci/postgres)" $(BIN)/pytest --numprocesses auto

lint: .venv/has-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-tools
	$(if $(DATA),,$(error Say where the public data sets are: make bench DATA=folder; see docs/benchmarks.md))
	$(BIN)/python -m benchmarks.quality "$(DATA)"
	$(BIN)/python -m benchmarks.speed "$(DATA)"
	PASSDOWN_POSTGRES_BIN="$$(sh .ci/postgres)" $(BIN)/python -m benchmarks.durability
	PASSDOWN_POSTGRES_BIN="$$(sh .ci/postgres)" $(BIN)/python -m benchmarks.commits
	PASSDOWN_POSTGRES_BIN="$$(sh .ci/postgres)" $(BIN)/python -m benchmarks.tenants

wheel: .venv/has-tools
	$(BIN)/python -m build --wheel

lock:
	uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-passdown: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/has-tools: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[postgres,semantic,llm,dev]'
	touch $@ .venv/has-passdown
