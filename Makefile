PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench test-installs test-lowest

run: .venv/.run
	$(BIN)/streamlit run streamlit_app.py

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-installs: .venv/.dev
	$(BIN)/python -m tools.check_installs

# The tests again, on the lowest versions that requirements.txt allows.
test-lowest: .venv/.dev
	$(PYTHON) -m venv --clear .venv/lowest
	sed 's/>=/==/' requirements.txt > .venv/lowest/requirements.txt
	$(BIN)/pip --python .venv/lowest/bin/python install --quiet -r .venv/lowest/requirements.txt --group dev
	.venv/lowest/bin/python -m pytest

bench: .venv/.dev
	$(BIN)/python -m tools.bench $(PARTS)

.venv/.run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "This needs Python 3.15 or later, not %d.%d. Name one, as in: make run PYTHON=python3.15" % sys.version_info[:2])'
	@$(BIN)/python -c 'import sys, pip; sys.exit(sys.version_info < (3, 15))' 2>/dev/null || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
