PYTHON ?= python3
# Installed first, so that you can name another build:  make demo TORCH="torch --index-url ..."
TORCH ?= torch==2.13.0
BIN = .venv/bin

.PHONY: demo test lint docs tables

demo: .venv/train.installed
	$(BIN)/python examples/demo.py

test: .venv/dev.installed
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev.installed
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site
	@echo "Open build/site/docs/index.html"

tables: .venv/dev.installed
	$(BIN)/python docs/write_tables.py

.venv/%.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
