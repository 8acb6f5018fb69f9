# Every target does its own set-up first, and repeats only what changed.

PREFIX := $(CURDIR)/.conda
BIN := .conda/bin
NATIVE := $(shell find rockslab/native -type f)
CXX_SOURCES := $(filter %.cpp %.h,$(NATIVE))
SCALE ?= quick

export PIP_ROOT_USER_ACTION := ignore
export PYTHONNOUSERSITE := 1

.PHONY: reproduce test lint format bench lab env

reproduce: env
	$(BIN)/rockslab run all --scale $(SCALE)

test: lint
	$(BIN)/pytest --basetemp=build/tests  # on a disk: cold trials cannot run in a /tmp in RAM

lint: env
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@$(BIN)/clang-format --dry-run --Werror $(CXX_SOURCES)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: env
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	@$(BIN)/clang-format -i $(CXX_SOURCES)

bench: env
	$(BIN)/python -m benchmarks $(ONLY)

lab: env
	PATH="$(PREFIX)/bin:$$PATH" JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab notebooks

env: .conda/.built

.conda/.created: environment.yml
	python3 tools/make_env.py
	@rm -rf build
	@touch $@

.conda/.built: .conda/.created pyproject.toml CMakeLists.txt $(NATIVE)
	@echo "Building the native parts"
	@PATH="$(PREFIX)/bin:$$PATH" CXX="$(PREFIX)/bin/g++" CMAKE_PREFIX_PATH="$(PREFIX)" \
		$(BIN)/python -m pip install --quiet --no-build-isolation --no-deps --editable . \
		--config-settings=build-dir=build/native \
		--config-settings=cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
	@touch $@
