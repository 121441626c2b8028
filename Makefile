PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt

.PHONY: demo test check docs install

demo: .venv/runtime
	$(BIN)/owlsmith generate examples/library.ttl -o out/library-data.ttl --report out/library-report.json
	@echo; head -n 32 out/library-data.ttl

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

# A warning, such as a broken link or anchor, fails the build. All is read afresh, since the references come from the code.
docs: install
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir manual --doctree-dir build/doctrees . out/manual
	@echo "Open out/manual/index.html"

install: .venv/installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "owlsmith needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	@touch $@

# The tests start many processes, which would each compile what they import.
.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --compile-bytecode -e '.[dev]'
	$(BIN)/python -m compileall -q adapters app core graphs nodes prompts state tools
	@touch $@ .venv/runtime
