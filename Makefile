PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
PAGES := $(shell find nbs -name '*.ipynb' -not -path '*/.*')

.PHONY: setup demo test export ready results bench pages docs lock

setup: .venv/ready

.venv/ready: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock
	$(BIN)/pip install --quiet --no-deps -e .
	$(BIN)/python tools/install_extras.py
	touch $@

demo: setup
	$(BIN)/offrepro reproduce --profile sample --out build/demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python tools/check_export.py
	OMP_NUM_THREADS=1 $(BIN)/nbdev_test --n_workers 2
	$(BIN)/pytest -q

export: setup
	$(BIN)/nbdev_export

# Builds the ready model anew from the public data.
ready: setup
	$(BIN)/python tools/build_ready.py

# Carries out the cpu runs that are not yet recorded. CHAPTERS="ted ensembles" picks studies.
results: setup
	$(BIN)/python tools/record.py $(CHAPTERS)
	$(MAKE) pages

# Run it on an idle machine. BENCHMARKS="label predict" picks benchmarks.
# alt-profanity-check pins an older scikit-learn, and gives the same scores with ours.
bench: setup
	$(BIN)/pip install --quiet --no-deps alt-profanity-check==1.9.1
	$(BIN)/python tests/bench/run.py $(BENCHMARKS)
	$(MAKE) pages

# Brings the README and the notebooks' stored outputs up to date with the recorded figures.
pages: setup
	$(BIN)/python tools/update_readme.py
	$(BIN)/python tools/run_pages.py $(PAGES)
	$(BIN)/nbdev_clean

docs: setup
	$(BIN)/nbdev_docs

# torch pins its CUDA libraries itself, on the systems that have them.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet '.[dev,bench,cluster]'
	build/lock/bin/pip freeze --exclude offrepro | grep -Ev '^(nvidia-|cuda-|triton=)' > requirements.lock
