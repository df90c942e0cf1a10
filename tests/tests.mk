include tests/fixtures/fixtures.mk
include tests/gpu/gpu.mk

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

.PHONY: check test-programs $(SANITIZERS) lint
$(SANITIZERS):
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/$@ SANITIZE=-fsanitize=$@ core-fixtures

test-programs: all $(FIXTURES) $(SANITIZERS) $(BUILD)/run-tests
check: test-programs
	$(BUILD)/run-tests $(BUILD)
