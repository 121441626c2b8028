PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test check install

demo: install
	$(BIN)/owlsmith generate examples/library.ttl -o out/library-data.ttl --report out/library-report.json
	@echo; head -n 32 out/library-data.ttl

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "owlsmith needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q adapters app core graphs nodes prompts state tools
	@touch $@
