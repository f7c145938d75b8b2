PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install -q
PARALLEL ?= -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: run run-services setup test test-services lint lock messages

run: .venv/.runtime
	@$(BIN)/python manage.py serve --demo --port $(PORT)

run-services: .venv/.runtime
	@$(BIN)/python -m config.services run --port $(PORT)

setup: .venv/.runtime
	$(BIN)/python manage.py prepare_models

test: .venv/.development
	$(BIN)/python -m pytest $(PARALLEL) $(ARGS)

test-services: .venv/.development
	$(BIN)/python -m config.services pytest $(PARALLEL) $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# After changing interface text: run it, translate the new entries in the .po, and run it again.
messages: .venv/.development
	$(BIN)/python manage.py makemessages -l zh_Hans --no-location --no-obsolete --no-wrap -i tests -i benchmarks -i 'data*'
	msgfmt --check -o config/locale/zh_Hans/LC_MESSAGES/django.mo config/locale/zh_Hans/LC_MESSAGES/django.po

# Both requirements files are compiled from pyproject.toml.
COMPILE := $(BIN)/uv pip compile pyproject.toml -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock"
lock: .venv/.development
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt -o requirements-dev.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Regulars needs Python 3.11 to 3.14. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt | $(BIN)/python
	$(INSTALL) -r requirements.txt
	@touch $@

.venv/.development: requirements-dev.txt | $(BIN)/python
	$(INSTALL) -r requirements-dev.txt
	@touch $@ .venv/.runtime
