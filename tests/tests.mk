include tests/fixtures/fixtures.mk
include tests/gpu/gpu.mk
include tests/lint.mk

# The parts that the tests call directly.
TESTED := $(call objects_of,shim/wait/pacer.c cli/util/cli.c cli/bench/measure/stats.c \
    cli/bench/measure/digest.c cli/util/text.c) $(COMMON)
TEST_OBJECTS := $(call objects_of,$(wildcard tests/*.c tests/*/test_*.c))
SANITIZERS := address thread
comma := ,

$(BUILD)/obj/tests/%.o: OBJECT_FLAGS = -iquote tests $(JANSSON_CFLAGS) $$(pkg-config --cflags check)

$(BUILD)/run-tests: $(TEST_OBJECTS) $(TESTED)
	$(CC) $(COVERAGE) $(LDFLAGS) $^ -o $@ $$(pkg-config --libs check) $(JANSSON_LIBS)

.PHONY: check coverage mutate fixtures test-programs $(SANITIZERS) aarch64 check-release check-packages check-slurm soak bench
.PHONY: libraries check-libraries check-renewals
$(SANITIZERS):
	@$(MAKE) --no-print-directory COVERAGE= BUILD=$(BUILD)/$@ SANITIZE=-fsanitize=$@ core-fixtures \
	    $(if $(filter address,$@),all SANITIZE=-fsanitize=address$(comma)undefined)

aarch64:
	@! command -v $@-linux-gnu-gcc >/dev/null || $(MAKE) --no-print-directory COVERAGE= BUILD=$(BUILD)/$@ \
	    CC=$@-linux-gnu-gcc core-fixtures $(BUILD)/$@/sim/prober

fixtures: $(FIXTURES)
test-programs: all fixtures $(SANITIZERS) aarch64 $(BUILD)/run-tests
check: test-programs
	HEADERS=$(abspath $(CUDA_INCLUDE)) $(BUILD)/run-tests $(BUILD) $(TEST)

# The counters' own files and heap use fail the few tests that look for traces of the shim.
coverage:
	find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	-$(MAKE) BUILD=$(BUILD)/coverage COVERAGE='--coverage -fprofile-update=atomic' check
	gcovr --gcov-ignore-parse-errors --filter '(shim|common|helper|cli)/' $(BUILD)/coverage/obj

mutate:
	CUDA_HOME=$(CUDA_HOME) HEADERS=$(abspath $(CUDA_INCLUDE)) scripts/mutate.py $(MUTATE)

compile_commands.json: FORCE
	bear --output $@ -- $(MAKE) -B all $(BUILD)/run-tests $(FIXTURES)

LIBRARIES_PYTHON := build/tools/libraries/bin/python
# conda-forge's later PyTorch, with MKL as a library of its own, LLVM's OpenMP, gmpy2 and optree.
CONDA_PYTHON := build/tools/conda-torch/bin/python
libraries: all
	scripts/setup.sh libraries

check-libraries: libraries
	tests/libraries/check.py $(BUILD) $(LIBRARIES_PYTHON) $(ROWS)
	$(if $(ROWS),,tests/libraries/tools.sh $(BUILD) $(LIBRARIES_PYTHON))
	$(if $(ROWS),,tests/libraries/check.py $(BUILD) $(CONDA_PYTHON) numpy torch torchvision)
	$(if $(ROWS),,MKL_NUM_THREADS=1 tests/libraries/check.py $(BUILD) $(CONDA_PYTHON) torch)

check-renewals: libraries
	tests/libraries/check.py --without-renewals $(BUILD) $(LIBRARIES_PYTHON) $(ROWS)

check-release: release core-fixtures
	scripts/check-release.sh $(addprefix $(BUILD)/release/,libgpufast.so gpufast-helper gpufast)
	LD_LIBRARY_PATH=$(SIM) $(BUILD)/release/gpufast ab -r 3 -- $(SIM)/static set:0 launch >/dev/null

check-packages: packages core-fixtures aarch64
	tests/packages.sh $(BUILD) $(WAYS)

check-slurm: all core-fixtures
	tests/slurm/run.sh $(BUILD)

soak: all core-fixtures $(SIM)/interrupted $(SIM)/soaked
	tests/signals.sh $(BUILD) 10000
	tests/soak.sh $(BUILD) 10000 32
	tests/soak-standbys.sh $(BUILD) 20000
	tests/soak-records.sh $(BUILD) 1000000
	$(if $(HAS_GPU),$(MAKE) gpu-tests && tests/soak.sh $(BUILD) 300 4 gpu && tests/soak-standbys.sh $(BUILD) 300 gpu)

bench: all core-fixtures
	$(if $(HAS_GPU),$(MAKE) gpu-tests)
	scripts/bench.sh $(BUILD) $(BUILD)/bench
	scripts/bench-report.py $(BUILD)/bench-results.json --add $(BUILD)/bench
