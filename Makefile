# Every target does its own set-up first, and repeats only what changed.

PREFIX := $(CURDIR)/.conda
BIN := .conda/bin
NATIVE := $(shell find rockslab/native -type f 2>/dev/null)
CXX_SOURCES := $(filter %.cpp %.h,$(NATIVE))
BADGER := rockslab/native/engines/badger
IN_ENV := PATH="$(PREFIX)/bin:$$PATH" GOROOT= GOTOOLCHAIN=local
STUB := rockslab/rocksdb/_native.pyi
STUBS := $(BIN)/python tools/print_stub.py | $(BIN)/ruff format --stdin-filename $(STUB)
# On a disk: cold trials cannot run in a /tmp in RAM.
PYTEST := $(BIN)/pytest --basetemp=build/tests
OFFLINE_TESTS := tests/rocksdb tests/test_reference_run.py
COMMAND_TESTS := tests/cli
PYTHON ?= python3
SCALE ?= quick

export PIP_ROOT_USER_ACTION := ignore
export PYTHONNOUSERSITE := 1

.PHONY: notebooks reproduce test test-offline test-commands sanitize fuzz lint format bench lab wheel env browser

reproduce: env
	$(BIN)/rockslab run all --scale $(SCALE)
	$(BIN)/rockslab report

notebooks: SCALE = full
notebooks: reproduce
	$(BIN)/python tools/keep_outputs.py
	$(BIN)/rockslab publish
	$(BIN)/python tools/print_findings.py > docs/findings.md

# First, side by side, what a busy machine cannot upset. Then the rest, alone.
test: env browser
	@$(MAKE) --no-print-directory --jobs=2 --output-sync test-offline test-commands lint
	$(PYTEST) $(addprefix --ignore=,$(OFFLINE_TESTS) $(COMMAND_TESTS))

test-offline: env
	$(PYTEST) --basetemp=build/tests-offline $(OFFLINE_TESTS)

test-commands: env
	$(PYTEST) $(COMMAND_TESTS)

# The property tests of what reads users' files, with many more examples, and new ones each time.
fuzz: env
	$(PYTEST) --hypothesis-profile=long -k _or_refused

# Any report fails it, also one from a runner that its test expected to fail.
sanitize: REPORTS := $(CURDIR)/build/sanitizer-reports
sanitize: export ASAN_OPTIONS = log_path="$(REPORTS)/address"
sanitize: export UBSAN_OPTIONS = log_path="$(REPORTS)/undefined"
sanitize: export TSAN_OPTIONS = log_path="$(REPORTS)/thread" \
	suppressions="$(CURDIR)/tests/thread_sanitizer.supp"
sanitize: env
	$(BIN)/cmake --build build/native -t runner-address runner-thread
	@rm -rf "$(REPORTS)" && mkdir "$(REPORTS)"
	$(PYTEST) --runner=build/native/runner-address tests/runner tests/http
	$(PYTEST) --runner=build/native/runner-thread tests/runner tests/http
	@! grep -r . "$(REPORTS)"

lint: env
	$(STUBS) | diff $(STUB) -
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@$(BIN)/clang-format --dry-run --Werror $(CXX_SOURCES)
	@! $(BIN)/gofmt -l $(BADGER) benchmarks | grep .
	cd $(BADGER) && $(IN_ENV) CGO_ENABLED=1 CC=gcc go vet .
	cd $(BADGER) && $(IN_ENV) go vet ../../../../benchmarks/badger_loop.go
	$(BIN)/python -m mypy  # its script cannot start from a path with a space
	$(BIN)/lint-imports

format: env
	$(STUBS) > $(STUB)
	$(BIN)/ruff format
	$(BIN)/ruff check --fix
	@$(BIN)/clang-format -i $(CXX_SOURCES)
	$(BIN)/gofmt -w $(BADGER) benchmarks

bench: env
	$(IN_ENV) $(BIN)/python -m benchmarks $(ONLY)

lab: env
	$(IN_ENV) JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab notebooks

# For one version of Python, 3.11 or later.
wheel:
	$(PYTHON) -m pip wheel --no-deps --wheel-dir dist .

# For the tests of JupyterLab and the report: the system's Chromium, or else Playwright's own.
browser: env
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get -qq update && apt-get -qq install -y chromium >/dev/null; } \
		|| $(BIN)/playwright install chromium

env: .conda/.built

.conda/.created: environment.yml
	python3 rockslab/bootstrap/environment.py environment.yml .conda
	@rm -rf build
	@touch $@

.conda/.built: .conda/.created pyproject.toml CMakeLists.txt $(NATIVE)
	@echo "Building the native parts"
	@$(BIN)/python -m pip install --quiet --no-build-isolation --no-deps --editable . \
		--config-settings=build-dir=build/native \
		--config-settings=cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON
	@touch $@
