MODEL ?= smollm2-360m
PYTHON ?= python3
BIN = .venv/bin

.PHONY: judge test lint regrade benchmark

judge: .venv/ready
	$(BIN)/pytest --judge-model=$(MODEL)

test: .venv/ready
	$(BIN)/pytest

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

regrade: .venv/ready
	$(BIN)/pytest -q --judge-regrade=reports/baseline.jsonl

benchmark: .venv/ready
	$(BIN)/python -m benchmarks.peers --model=$(MODEL)

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "The first install compiles llama.cpp, which takes several minutes."
	CMAKE_ARGS="-DLLAVA_BUILD=OFF $(CMAKE_ARGS)" $(BIN)/pip install --editable '.[dev]'
	touch $@
