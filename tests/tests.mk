include tests/fixtures/fixtures.mk
include tests/gpu/gpu.mk
include tests/lint.mk

# The parts that the tests call directly.
TESTED := $(COMMON_OBJECTS) $(patsubst %,$(BUILD)/obj/%.c.o,shim/exit_policy shim/wait/pacer \
    cli/cli cli/stats cli/digest)
TEST_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(wildcard tests/*.c))
SANITIZERS := address thread

$(BUILD)/obj/tests/%.o: tests/%
	@mkdir -p $(@D)
	$(COMPILE) $(CLI_FLAGS) $$(pkg-config --cflags check) -MMD -MP -c $< -o $@

$(BUILD)/run-tests: $(TEST_OBJECTS) $(TESTED)
	$(CC) $(LDFLAGS) $^ -o $@ $$(pkg-config --libs check) $(JANSSON_LIBS)

.PHONY: check test-programs $(SANITIZERS) aarch64 check-release check-slurm soak bench
$(SANITIZERS):
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/$@ SANITIZE=-fsanitize=$@ core-fixtures

aarch64:
	@! command -v $@-linux-gnu-gcc >/dev/null || $(MAKE) --no-print-directory BUILD=$(BUILD)/$@ \
	    CC=$@-linux-gnu-gcc core-fixtures $(BUILD)/$@/sim/prober

test-programs: all $(FIXTURES) $(SANITIZERS) aarch64 $(BUILD)/run-tests
check: test-programs
	HEADERS=$(abspath $(CUDA_INCLUDE)) $(BUILD)/run-tests $(BUILD)

check-release: release core-fixtures
	scripts/check-release.sh $(addprefix $(BUILD)/release/,libgpufast.so gpufast-helper gpufast)
	LD_LIBRARY_PATH=$(SIM) $(BUILD)/release/gpufast ab -r 3 -- $(SIM)/static set:0 launch >/dev/null

check-slurm: all core-fixtures
	tests/slurm/run.sh $(BUILD)

soak: all core-fixtures
	tests/soak.sh $(BUILD) 10000 32
	$(if $(HAS_GPU),$(MAKE) gpu-tests && tests/soak.sh $(BUILD) 300 4 gpu)

bench: all core-fixtures
	$(if $(HAS_GPU),$(MAKE) gpu-tests)
	scripts/bench.sh $(BUILD) $(BUILD)/bench
	scripts/bench-report.py $(BUILD)/bench
