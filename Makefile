# make            everything that is installed: needs a C compiler, the CUDA headers and Jansson
# make shim       the library and its helper alone, without Jansson
# make install    under PREFIX, LIBDIR and DESTDIR; make uninstall undoes it
# make release    a build that needs only glibc 2.17, in build/release
# make dist       a source tarball
# make check      the tests that need no GPU; TEST=name runs one test or one file
# make check-libraries  the Python libraries' rows, with the real ones
# make coverage   the same, and the share of lines that they run
# make mutate     plants faults, and lists those that no test catches
# make check-gpu  the tests on a real card
# make bench      the benchmark
# make lint       formatting, static analysis and the direction of includes
# make compile_commands.json

BUILD := build
# The toolkit on PATH, or else the one that scripts/setup.sh fetched.
CUDA_HOME ?= $(or $(patsubst %/bin/nvcc,%,$(shell command -v nvcc)),$(CURDIR)/build/tools/cuda)
CUDA_INCLUDE ?= $(patsubst %/cuda.h,%,$(firstword $(wildcard \
    $(CUDA_HOME)/include/cuda.h $(CUDA_HOME)/targets/*/include/cuda.h)))
NVCC ?= $(wildcard $(CUDA_HOME)/bin/nvcc)
CFLAGS ?= -O2 -g
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# -isystem would put a system folder such as /usr/include ahead of a sysroot's.
PROJECT_FLAGS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -Iinclude -iquote . -iquote $(BUILD) \
    -idirafter $(CUDA_INCLUDE) -DPYTHON_SOURCES='"$(PYTHON_SOURCES)"'
COMPILE = $(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS)

sources_in = $(sort $(shell find $(1) -name '*.c'))
objects_of = $(patsubst %,$(BUILD)/obj/%.o,$(1))

LIBRARY := $(BUILD)/libgpufast.so
HELPER := $(BUILD)/gpufast-helper
COMMAND := $(BUILD)/gpufast
# An archive, so that each program takes only the parts that it calls.
COMMON := $(BUILD)/obj/common.a
SHIM_OBJECTS := $(call objects_of,$(call sources_in,shim) shim/interpose/arch/$(ARCH).S)
CLI_OBJECTS := $(call objects_of,$(call sources_in,cli) helper/keeper.c)
JANSSON_CFLAGS ?= $(shell pkg-config --cflags jansson 2>/dev/null)
JANSSON_LIBS ?= $(shell pkg-config --libs jansson 2>/dev/null || echo -ljansson)

.PHONY: all shim clean
.DELETE_ON_ERROR:
all: shim $(COMMAND)
shim: $(LIBRARY) $(HELPER)

$(CUDA_INCLUDE)/cuda.h:
	@echo "cuda.h not found: set CUDA_HOME to a CUDA 12 or later, or run scripts/setup.sh" >&2; exit 1

# musl refuses to start a program whose preload has a reference that it cannot meet, unless it is weak.
GLIBC_ONLY := '__*_chk' '__isoc*' '*64' __clone __fork __register_atfork dlvsym secure_getenv
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# -MD, not -MMD, which would leave out the CUDA headers.
$(BUILD)/obj/%.o: % $(CUDA_INCLUDE)/cuda.h
	@mkdir -p $(@D)
	$(COMPILE) $(OBJECT_FLAGS) $(SANITIZE) $(COVERAGE) -fPIC -fvisibility=hidden -fdata-sections -MD -MP -c $< -o $@
	$(WEAKEN)

# The shim's code runs on the program's threads, whose stacks may have 16 KiB.
$(BUILD)/obj/shim/%.c.o $(BUILD)/obj/common/%.c.o: OBJECT_FLAGS = $(if $(SANITIZE),,-Wframe-larger-than=2048)
$(BUILD)/obj/shim/%.c.o $(BUILD)/obj/common/%.c.o: WEAKEN = $(OBJCOPY) -w $(GLIBC_ONLY:%=-W %) $@
$(BUILD)/obj/cli/%.o: OBJECT_FLAGS = $(JANSSON_CFLAGS)
$(call objects_of,cli/probe/preload.c): $(BUILD)/bin_to_lib.h

# host.c embeds this.
PYTHON_SOURCES := $(BUILD)/obj/python-sources
$(PYTHON_SOURCES): shim/python/libraries.txt $(sort $(wildcard shim/python/_gpufast/*.py))
	@mkdir -p $(@D)
	for file in $^; do printf '%s\0' $$(basename $${file%.*}); cat $$file; printf '\0'; done >$@
$(call objects_of,shim/python/host.c): $(PYTHON_SOURCES)

# A sanitizer's runtime calls dlsym before it is ready for instrumented code.
$(call objects_of,shim/interpose/loader.c $(call sources_in,shim/core/loaded) \
    shim/core/driver.c shim/interpose/bindings.c shim/wait/opencl.c shim/python/watch.c): override SANITIZE =

$(COMMON): $(call objects_of,$(call sources_in,common))
	rm -f $@ && $(AR) rcs $@ $^

# Every process on a node may load this, and each mapping and each touched page costs it time. Hence
# noseparate-code, and sort-section, which brings the small variables together, away from the buffers.
$(LIBRARY): $(SHIM_OBJECTS) $(COMMON) shim/interpose/exports.map
	$(CC) $(CFLAGS) $(SANITIZE) $(COVERAGE) $(LDFLAGS) -shared -o $@ $(filter-out %.map,$^) -Wl,-soname,$(@F) \
	    -Wl,--version-script=$(filter %.map,$^),-Bsymbolic-functions,-O1,--as-needed,--sort-section=alignment \
	    -Wl,--wrap=close,--wrap=getppid,--wrap=setpgid,--wrap=setsid,-z,nodelete,-z,noexecstack,-z,noseparate-code -ldl -pthread

$(HELPER): $(call objects_of,$(call sources_in,helper)) $(COMMON)
	$(CC) $(CFLAGS) $(SANITIZE) $(COVERAGE) $(LDFLAGS) $^ -o $@ -Wl,--as-needed -ldl

$(COMMAND): $(CLI_OBJECTS) $(COMMON)
	$(CC) $(CFLAGS) $(SANITIZE) $(COVERAGE) $(LDFLAGS) $^ -o $@ $(JANSSON_LIBS) -lm -ldl -pthread

clean:
	rm -rf $(BUILD)

include packaging/install.mk
include tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
