# Needs only Python 3.11 or newer. ARGS goes to Snakemake or pytest: make run ARGS="--configfile my.yaml"
PYTHON ?= python3
BIN := .venv/bin
# One version of each package for every supported Python, so that all of them give the same bytes.
COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --no-header --no-annotate \
	--universal --python-version 3.11 --fork-strategy fewest
# Those versions have no wheels for Python 3.15 or later, which takes the newest ones instead.
pins = $$($(BIN)/python -c 'import sys; print("--requirement $(1)" * (sys.version_info < (3, 15)))')

# Without bytecode, each of a run's many short jobs would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run local quick test exhaustive floors lint pins reference

run: .venv/installed
	$(BIN)/benchproof run -- $(ARGS)

local: .venv/installed-local
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/with_local_server.sh snakemake --cores 8 --configfile config/local.yaml $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest --quick -n auto $(ARGS)

# One worker more than there are cores, since many tests wait for a server or for Snakemake.
test: .venv/installed-dev .venv/node_modules/axe-core
	$(BIN)/pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal $(ARGS)

exhaustive: .venv/installed-dev
	$(BIN)/pytest -m exhaustive -n auto $(ARGS)

# The quick tests, on the oldest release of each dependency that pyproject.toml admits.
floors: .venv/installed-dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/floors
	$(BIN)/uv pip compile pyproject.toml --quiet --resolution lowest-direct --output-file .venv/floors/pins.txt
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/floors --requirement .venv/floors/pins.txt \
		pytest pytest-xdist hypothesis openpyxl playwright statsmodels
	.venv/floors/bin/pytest --quick -n auto $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

reference: .venv/installed
	$(BIN)/python scripts/write_reference.py

# Follows pyproject.toml and keeps every pin that still fits it. ARGS=--upgrade takes the newest releases.
pins: .venv/installed-dev
	$(COMPILE) $(ARGS) --output-file requirements.txt
	$(COMPILE) $(ARGS) --output-file requirements-dev.txt --extra dev --constraints requirements.txt
	{ sed '/- pip:/q' environment.yml; sed 's/^/      - /' requirements.txt; } > .venv/environment.yml
	mv .venv/environment.yml environment.yml

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --compile $(call pins,requirements.txt) --editable .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet --compile $(call pins,requirements-dev.txt) --editable '.[dev]'
	touch $@

# The report's accessibility check. Without npm, its tests skip.
.venv/node_modules/axe-core:
	-npm install --silent --prefix .venv --no-save --no-package-lock axe-core@4.14.1

.venv/installed-local: .venv/installed
	$(BIN)/python -m pip install --quiet --compile --requirement requirements.txt torch==2.13.0 --editable '.[local]'
	touch $@
