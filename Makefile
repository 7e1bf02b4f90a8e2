MODEL ?= smollm2-360m
PYTHON ?= python3
BIN = .venv/bin

.PHONY: judge certify test lint regrade benchmark

judge: .venv/with-code
	$(BIN)/pytest --judge-model=$(MODEL)

certify: .venv/with-classifiers
	$(BIN)/pytest --judge-model=nli-base,literal --judge-certify=0.95

test: .venv/with-dev
	$(BIN)/pytest

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

regrade: .venv/with-dev
	$(BIN)/pytest -q --judge-regrade=reports/baseline.jsonl

benchmark: .venv/with-dev
	$(BIN)/python -m benchmarks.peers --model=$(MODEL)

# Each target installs only the extra that it needs: torch alone is gigabytes.
.venv/with-%: pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "The first install compiles llama.cpp, which takes several minutes."
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $(CMAKE_ARGS)" $(BIN)/pip install --editable '.[$*]'
	touch $@
