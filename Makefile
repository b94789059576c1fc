PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test check

run: .venv/installed
	$(BIN)/threadwise serve

demo: .venv/installed
	$(BIN)/threadwise demo

test: .venv/installed-dev
	-$(BIN)/threadwise download
	$(BIN)/pytest -n 2 --dist loadfile

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm ci --silent
	npm run --silent check

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	-$(BIN)/threadwise download # Without it, the small models do the work.
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
