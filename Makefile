PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable
# Most of a test is tracing and compiling, on one core. Quick tests share a file's fixtures.
PYTEST := $(BIN)/pytest --numprocesses 2
# These get workers of their own: a process grows with each model, and two that run all pass 20 GB.
HEAVY := tests/docs tests/export

BASELINES ?= build/baselines

.PHONY: demo test test-slow bench results lint install

demo: install
	@echo "First DARLM learns a puzzle from its paper: which of five animals is the biggest?"
	$(BIN)/sscls train --data toy-zoo --out runs/demo --overwrite
	$(BIN)/sscls predict runs/demo --text "$(ZOO_1)" --text "$(ZOO_2)" --text "$(ZOO_3)"
	$(BIN)/sscls plot runs/demo --text "$(ZOO_1)" --text "$(ZOO_2)" --out runs/demo.png
	@echo "Now SDLA learns the sections of invented abstracts."
	$(BIN)/sscls train --data example-abstracts --encoder words --out runs/demo-sdla --overwrite
	$(BIN)/sscls predict runs/demo-sdla --text "$(ABSTRACT)"
	$(BIN)/sscls plot runs/demo-sdla --text "$(ABSTRACT)" --out runs/demo-sdla.png
	$(BIN)/sscls export runs/demo

ZOO_1 := a quite big animal-6, a very small animal-8, a very very big animal-9, a fairly small animal-11, a pretty big animal-2
ZOO_2 := a very very small animal-16, a pretty small animal-3, a quite small animal-7, a fairly big animal-5, a very big animal-13
ZOO_3 := a fairly big animal-15, a very big animal-4, a quite small animal-12, a very small animal-10, a pretty big animal-1
ABSTRACT := Back pain is common among office workers. \
	Little is known about how to prevent it. \
	We aimed to assess whether standing desks reduce pain. \
	We randomly assigned 120 workers to a standing desk or a usual desk. \
	Pain was measured at baseline and after 12 weeks. \
	Mean pain scores were 28% lower with a standing desk. \
	Sick leave did not differ between the groups. \
	These findings suggest that standing desks may ease back pain.

test: lint
	$(PYTEST) --dist loadfile -m "not slow"

test-slow: $(VENV)/.oracles
	$(PYTEST) --dist worksteal -m slow $(HEAVY)
	$(PYTEST) --dist worksteal -m slow $(addprefix --ignore=,$(HEAVY))

bench: $(VENV)/.dev $(BASELINES)/.installed
	$(BIN)/python benchmarks/bench.py $(BASELINES)/bin/python $(BENCH)

results: install
	$(BIN)/sscls reproduce all --out docs/results/reproduce > /dev/null
	$(BIN)/python docs/results/refresh.py

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(VENV)/.installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null || \
		{ echo "keras-sscls needs Python 3.11 to 3.14: install one, then run make PYTHON=python3.14" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing into $(VENV). TensorFlow is large, so this takes a few minutes."
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) ".[dev]"
	@touch $@

$(VENV)/.oracles: $(VENV)/.dev
	$(INSTALL) ".[oracles]"
	@touch $@

$(BASELINES)/.installed: benchmarks/baselines/requirements.txt
	$(PYTHON) -m venv $(BASELINES)
	$(BASELINES)/bin/python -m pip install --quiet --requirement $<
	@touch $@
