# make            everything that is installed: needs a C compiler, the CUDA headers and Jansson
# make shim       the library and its helper alone, without Jansson
# make install    under PREFIX, LIBDIR and DESTDIR; make uninstall undoes it
# make release    a build that needs only glibc 2.17, in build/release
# make dist       a source tarball
# make check      the tests that need no GPU
# make check-gpu  the tests on a real card
# make bench      the benchmark
# make lint       formatting and static analysis

BUILD := build
# The toolkit on PATH, or else the one that scripts/setup.sh fetched.
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),$(CURDIR)/build/tools/cuda)
CUDA_INCLUDE ?= $(patsubst %/cuda.h,%,$(firstword $(wildcard \
    $(CUDA_HOME)/include/cuda.h $(CUDA_HOME)/targets/*/include/cuda.h)))
NVCC ?= $(wildcard $(CUDA_HOME)/bin/nvcc)
CFLAGS ?= -O2 -g
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

PROJECT_FLAGS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -Iinclude -iquote shim -iquote $(BUILD) \
    -idirafter $(CUDA_INCLUDE)
COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS)

LIBRARY := $(BUILD)/libgpufast.so
HELPER := $(BUILD)/gpufast-helper
SHIM_SOURCES := $(wildcard shim/*.c shim/wait/*.c) shim/arch/$(ARCH).S
SHIM_OBJECTS := $(SHIM_SOURCES:%=$(BUILD)/obj/%.o)

COMMAND := $(BUILD)/gpufast
CLI_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(wildcard cli/*.c))
# The parts of the shim that the command has too.
COMMON_OBJECTS := $(patsubst %,$(BUILD)/obj/shim/%.c.o,settings sibling elf_file static_runtime host)
KEEPER_OBJECTS := $(patsubst %,$(BUILD)/obj/shim/%.c.o,helper/keeper keeper_state job)
CLI_FLAGS = -iquote cli $(JANSSON_CFLAGS)
JANSSON_CFLAGS ?= $(shell pkg-config --cflags jansson 2>/dev/null)
JANSSON_LIBS ?= $(shell pkg-config --libs jansson 2>/dev/null || echo -ljansson)

.PHONY: all shim clean
.DELETE_ON_ERROR:
all: shim $(COMMAND)
shim: $(LIBRARY) $(HELPER)

$(BUILD)/driver_exports.h: scripts/driver-exports.sh
	@test -f "$(CUDA_INCLUDE)/cuda.h" || { echo "cuda.h not found: set CUDA_HOME to a CUDA 12" \
	    "or later, or run scripts/setup.sh" >&2; exit 1; }
	@mkdir -p $(@D)
	$< $(CUDA_INCLUDE) $(CC) >$@

$(BUILD)/obj/shim/%.o: shim/% | $(BUILD)/driver_exports.h
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -fPIC -fvisibility=hidden -MMD -MP -c $< -o $@

# A sanitizer's runtime calls dlsym before it is ready for instrumented code.
$(patsubst %,$(BUILD)/obj/shim/%.c.o,loader objects runtime wait/opencl): override SANITIZE =

# Every process on a node may load this, and each mapping costs it time: hence noseparate-code.
$(LIBRARY): $(SHIM_OBJECTS) shim/exports.map
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -shared -o $@ $(SHIM_OBJECTS) -Wl,-soname,$(@F) \
	    -Wl,--version-script=shim/exports.map,-Bsymbolic-functions,-O1,--as-needed \
	    -Wl,-z,nodelete,-z,noexecstack,-z,noseparate-code -ldl -pthread

$(HELPER): $(BUILD)/obj/shim/helper/main.c.o $(KEEPER_OBJECTS)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $^ -o $@ -Wl,--as-needed -ldl

$(BUILD)/obj/cli/%.o: cli/% | $(BUILD)/driver_exports.h
	@mkdir -p $(@D)
	$(COMPILE) $(CLI_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/cli/preload.c.o: $(BUILD)/bin_to_lib.h

$(COMMAND): $(CLI_OBJECTS) $(COMMON_OBJECTS) $(KEEPER_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@ $(JANSSON_LIBS) -lm -ldl -pthread

clean:
	rm -rf $(BUILD)

include packaging/install.mk
include tests/tests.mk
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
