# The one entry for people and CI. Written for GNU Make 3.81, which macOS ships.

PYTHON ?= python3
OLDEST_PYTHON ?= python3.10
export PYTHON OLDEST_PYTHON

BIN := .venv/bin
OLDEST_VENV := .venv/oldest
WORKSPACE := --manifest-path native_probe/Cargo.toml
REQUIRE := sh scripts/require.sh
INSTALL := sh scripts/install.sh
CONTRACTS := scripts/check-native-contracts.py

# Only the command line sets these. They reach the recipe unexpanded and through the environment,
# so a path may hold spaces, quotes and `$`.
REPO :=
BASE :=
unexport REPO BASE
run: export RUN_REPO := $(value REPO)
run: export RUN_BASE := $(value BASE)

# Every target shares .venv and Cargo's target directory.
.NOTPARALLEL:
.PHONY: help install run test test-oldest lint format generate lock clean tools

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

install: needs-install tools ## Put release builds of memory-ci, syn and the probe in .venv
	@$(INSTALL) package .venv

run: install ## Run the gate on the example, or on your repository with REPO=path BASE=rev
	@$(BIN)/python -I scripts/demo.py --repo="$$RUN_REPO" --base="$$RUN_BASE"

test: needs-test install ## Run the Rust tests, the contract gate and the toolchain tests
	cargo test $(WORKSPACE) --workspace --locked
	$(BIN)/python $(CONTRACTS)
	$(BIN)/python -m pytest --ignore tests/contract

test-oldest: needs-test-oldest install ## Run the contract gate on Python 3.10 and pytest 8
	@PYTHON="$$OLDEST_PYTHON" $(INSTALL) tools $(OLDEST_VENV)
	$(OLDEST_VENV)/bin/python $(CONTRACTS)
	$(OLDEST_VENV)/bin/python -m pytest tests/toolchain/test_contract_gate.py

lint: needs-lint tools ## Check formatting, lints and types
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python -m mypy
	cargo fmt $(WORKSPACE) --all --check
	cargo clippy $(WORKSPACE) --workspace --all-targets --locked -- --deny warnings

format: needs-format tools ## Sort imports and format Python and Rust
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	cargo fmt $(WORKSPACE) --all

generate: needs-generate ## Rewrite the gate's registry, the schemas, the rule reference and the header
	UPDATE_EXPECT=1 cargo test $(WORKSPACE) --workspace --locked generated::

lock: needs-lock ## Rewrite requirements-dev.txt from requirements-dev.in
	uv pip compile --quiet --no-config --universal --python-version 3.10 --generate-hashes \
		--custom-compile-command "make lock" --output-file requirements-dev.txt requirements-dev.in

clean: ## Remove the virtual environments, build output and caches
	rm -rf .venv build dist native_probe/target *.egg-info
	rm -rf .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find memory_ci scripts tests -name __pycache__ -prune -exec rm -rf {} +

tools:
	@$(INSTALL) tools .venv

# Each target's prerequisites, checked together and before any slow step.
NEEDS_install := python cargo cc git
NEEDS_test := $(NEEDS_install) ssh-keygen
NEEDS_test-oldest := $(NEEDS_test) oldest-python
NEEDS_lint := python cargo cc rustfmt clippy
NEEDS_format := python cargo rustfmt
NEEDS_generate := cargo cc
NEEDS_lock := uv

needs-%:
	@$(REQUIRE) $(NEEDS_$*)
