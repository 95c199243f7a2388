# The targets for development. The Makefile includes this.

STORE ?= $(or $(NVCC_SHIM_TEST_STORE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/nvcc-shim-tests)
TOOLS = $(STORE)/tools/bin
PROVISION = tests/real/provision.sh
PYTEST = $(TOOLS)/pytest -q $(if $(REPORTS),--junitxml=$(REPORTS)/$@.xml --durations=15) $(PYTEST_FLAGS)
PARALLEL = -n auto --dist worksteal
SANITIZE = -g -O1 -Werror -DSANITIZED -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZERS = $(addprefix $(BUILD)/bin/,$(notdir $(wildcard tests/fuzz/seeds/*)))
SCHEDULE_PROGRAMS = $(BUILD)/bin/schedule-programs
# What another processor can change: the sign of char, system calls, and the names of platforms.
ARM_TESTS ?= $(patsubst %,tests/fast/test_%.py,unit door host_compiler cxx_driver fetch settings) \
	tests/fast/test_doctor.py::test_no_fix_installs_a_pytorch_that_has_no_cuda_on_this_processor
CHECK = $(filter $(BUILD)/shim/check/%,$(CLI))
OWN_FILES = find config cures shim tests -name

$(BUILD)/bin/unit: $(BUILD)/tests/unit/unit.o $(CORE)
	$(LINK) $(CORE_LIBS)

$(FUZZERS): $(BUILD)/bin/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/entry.o $(CORE) \
		$(CHECK) $(BUILD)/shim/fetch/manifest.o $(BUILD)/shim/fetch/parts.o
	$(LINK) -fsanitize=fuzzer $(CLI_LIBS)

$(SCHEDULE_PROGRAMS): $(BUILD)/tests/schedules/programs.o
	$(LINK) -s

fuzz-programs: $(FUZZERS)

tools:
	$(PROVISION) tools programs

store:
	$(PROVISION) test

sanitized: $(LIBRARIES)/ready
	$(MAKE) LIBRARIES=$(LIBRARIES) BUILD=build/sanitized STATIC= CFLAGS='$(SANITIZE)' all build/sanitized/bin/unit

fuzzers: $(LIBRARIES)/ready
	$(MAKE) LIBRARIES=$(LIBRARIES) BUILD=build/fuzz STATIC= CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' fuzz-programs

# The fast tests run on programs built with ASan and UBSan, and the real ones on what users get.
test:
	$(MAKE) -j"$$(nproc)" store all sanitized $(SCHEDULE_PROGRAMS)
	$(PYTEST) $(PARALLEL) tests/real tests/fast

test-fast: all sanitized $(SCHEDULE_PROGRAMS)
	$(PROVISION) tools programs caches
	$(PYTEST) $(PARALLEL) tests/fast

test-matrix:
	$(MAKE) -k -j1 test-others test-arm

test-others:
	$(PROVISION) system matrix
	$(MAKE) -j"$$(nproc)" all sanitized fuzzers
	$(PYTEST) $(PARALLEL) tests/matrix tests/fuzz

test-arm: $(LIBRARIES)/ready
	$(PROVISION) tools programs cuda-12.6 debian-arm pypi-arm
	$(MAKE) -j"$$(nproc)" BUILD=build/aarch64 CC=$(STORE)/debian-arm/links/gcc CFLAGS='-O1 -Werror' \
		NVCC_SHIM_LIBRARY_DOWNLOAD=never all build/aarch64/bin/unit
	tests/matrix/on_arm.sh $(STORE)/debian-arm $(PYTEST) $(PARALLEL) -m 'not native' \
		tests/matrix/arm_compile.py $(ARM_TESTS)

test-real: all sanitized store
	$(PYTEST) $(PARALLEL) tests/real

test-packages: all
	$(PROVISION) system matrix
	$(PYTEST) tests/packages

test-oracles: all
	$(PROVISION) system matrix
	$(PYTEST) $(PARALLEL) tests/oracles

test-gpu: all
	python3 tests/gpu/check.py
	python3 tests/gpu/bystanders.py $(BUILD)/bin/nvcc-shim
	$(BUILD)/bin/nvcc-shim run -- python3 tests/gpu/thc_blas.py

fuzz: fuzzers tools
	FUZZ_SECONDS=$(or $(FUZZ_SECONDS),300) $(PYTEST) $(PARALLEL) -rP tests/fuzz

schedules: all $(SCHEDULE_PROGRAMS)
	PYTHONPATH=tests python3 -m schedules $(SCHEDULES)

bench: all
	$(PROVISION) tools torch-2.7.1 cuda-12.6 cuda-13.0 caches
	PYTHONPATH=tests $(TOOLS)/python tests/bench/bench.py $(BENCH)

docs: all
	python3 docs/generate.py $(BUILD)/bin/nvcc-shim

lint: tools $(LIBRARIES)/ready
	$(OWN_FILES) '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp' | xargs clang-format --dry-run -Werror
	$(OWN_FILES) '*.c' | xargs -P "$$(nproc)" -n 1 sh -c \
		'clang-tidy --quiet "$$@" -- $$0' '$(TIDY_FLAGS)'
	shellcheck .ci/run *.sh $$(find shim tests -name '*.sh')
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(TOOLS)/mypy

TIDY_FLAGS = -fno-caret-diagnostics -std=c11 -D_GNU_SOURCE -I. -isystem $(LIBRARIES)/include -DSHIM_VERSION="0" -DIDLE_RELEASE="0" -DCURES_FILE="0" $(WARNINGS)

.PHONY: fuzz-programs tools store sanitized fuzzers test test-fast test-matrix test-others test-arm test-real test-packages test-oracles test-gpu fuzz schedules bench docs lint
