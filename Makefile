# The first of these that is new enough. macOS's own python3 is not. OpenTimelineIO has wheels up to 3.13.
PYTHON ?= $(shell for python in python3.13 python3.12 python3.11 python3 python3.14; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo gpu)
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# These reach the shell as variables, just as they were typed, whatever quotes or dollars they hold.
override QUERY := $(value QUERY)
override FOLDER := $(patsubst ~/%,$(HOME)/%,$(value FOLDER))
export QUERY FOLDER

# Postgres, Redis, MinIO, Helm, Kubernetes and Prometheus, for the cluster and its tests.
GRAB_TEST_PROGRAMS ?= $(CURDIR)/.cache/servers/bin
export GRAB_TEST_PROGRAMS

.PHONY: search test lint lint-web test-slow servers cluster lock

search: .venv/installed
ifeq ($(FOLDER),)
	@sample=$$($(BIN)/python -m scripts.sample) && $(BIN)/grab index "$$sample" --data .cache/sample-index
	@echo "Searching for: $${QUERY:=a cup of coffee}" && $(BIN)/grab search --data .cache/sample-index -- "$$QUERY"
else
	@# A file that can't be read is reported, and the rest are still searched.
	@$(BIN)/grab index -- "$$FOLDER"; indexed=$$?; \
	echo "Searching for: $${QUERY:=a person talking}" && $(BIN)/grab search -- "$$QUERY" && exit $$indexed
endif

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-web:
	npm ci --silent
	npm run --silent lint

test-slow: servers
	@echo "Installing torch and transformers, as references (up to 3 GB on Linux)."
	$(PIP) -e '.[gpu]' torch==2.13.0
	$(BIN)/pytest tests/slow

servers: .venv/installed-dev
	scripts/install_servers.sh "$(dir $(GRAB_TEST_PROGRAMS))"
	$(BIN)/python -m scripts.environments

cluster: servers
	$(BIN)/python -m scripts.cluster

lock: .venv/installed-dev
	$(PIP) uv
	scripts/lock.sh

.venv/installed: pyproject.toml package-lock.json hatch_build.py
	@test -n "$(PYTHON)" || { echo "GRAB needs Python 3.11 or later. Install it, or set PYTHON."; exit 1; }
	@echo "Installing GRAB into .venv: about $(if $(GPU),3 GB with CUDA,350 MB) to download."
	@$(PYTHON) -m venv .venv
	@$(PIP) -e '.$(if $(GPU),[gpu])'
	@touch $@

.venv/installed-dev: .venv/installed
	@echo "Installing the test tools: about 60 MB to download."
	@$(PIP) -e '.[dev]'
	@touch $@
