PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint bench reproduce

run: .venv/base
	@$(BIN)/sluice serve --demo $(ARGS)

test: .venv/test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	export SLUICE_HOME="$$(mktemp -d)"; trap 'rm -r "$$SLUICE_HOME"' EXIT; \
		$(BIN)/mypy && $(BIN)/sluice makemigrations --check --dry-run

bench: .venv/test
	$(BIN)/python -m benchmarks.speed $(ARGS)

reproduce: .venv/test .venv/models
	$(BIN)/python -m benchmarks.reproduce $(ARGS)

.venv/base: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Sluice needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	@echo "Installing Sluice in .venv; this takes about a minute, once."
	@$(PYTHON) -m venv .venv
	@$(INSTALL) --no-deps --requirement requirements.txt --editable .
	@touch $@

# The extras in pyproject.toml.
.venv/test .venv/lint .venv/models: .venv/%: .venv/base
	$(INSTALL) --constraint requirements.txt --editable '.[$*]'
	@touch $@
