# Formatting and static analysis.

PRODUCT_SOURCES := $(call sources_in,shim common helper cli)
ALL_SOURCES := $(PRODUCT_SOURCES) $(call sources_in,tests examples)
CUDA_SOURCES := $(wildcard examples/*.cu tests/gpu/*.cu)
GENERATED := $(BUILD)/bin_to_lib.h

.PHONY: lint lint-format lint-cppcheck lint-shell lint-python lint-layers lint-workflow
lint: lint-workflow lint-format lint-cppcheck lint-shell lint-python lint-layers \
    $(addprefix tidy/,$(ALL_SOURCES) $(CUDA_SOURCES))

lint-format:
	clang-format --dry-run -Werror $(ALL_SOURCES) $(CUDA_SOURCES) \
	    $(shell find shim common helper cli include tests examples -name '*.h' -o -name '*.cuh')

tidy/%.c: $(GENERATED)
	@clang-tidy --quiet $*.c -- $(PROJECT_FLAGS) $(JANSSON_CFLAGS) -iquote tests -Wno-deprecated-declarations \
	    $(patsubst -I%,-isystem %,$(filter -I%,$(MPI_FLAGS))) 2>$(BUILD)/tidy.log

# Clang knows no recent toolkit, so these are read as C++, with each launch made a plain call.
tidy/%.cu:
	@mkdir -p $(BUILD)/$(@D)
	@sed -e '/"common.cuh"/{r examples/common.cuh' -e 'd}' $*.cu | \
	    sed 's/\([a-z_]*\)<<<\(.*\)>>>/std::make_tuple(\2), \1/; /#pragma once/d' >$(BUILD)/$@.cpp
	@clang-tidy --quiet --config-file=.clang-tidy $(BUILD)/$@.cpp -- -Iinclude -Itests/fixtures/steps \
	    -isystem $(CUDA_INCLUDE) -include cuda_runtime.h -include tuple -D__trap=abort -Dclock64=clock \
	    -Wno-unknown-attributes -Wno-ignored-attributes 2>$(BUILD)/tidy.log

lint-cppcheck: $(GENERATED)
	cppcheck --quiet --error-exitcode=1 --std=c11 --enable=warning,performance,portability \
	    --inline-suppr -D'_Noreturn=__attribute__((noreturn))' \
	    -D_GNU_SOURCE -D__x86_64__ -Iinclude -I. -I$(BUILD) $(PRODUCT_SOURCES)

lint-workflow:
	build/tools/actionlint/bin/actionlint .github/workflows/ci.yml

lint-layers:
	scripts/check-layers.py
	scripts/libraries-page.py | diff docs/libraries.md -

lint-python:
	flake8 --max-line-length 120 --per-file-ignores 'tests/libraries/rows/*:E402' scripts tests packaging shim examples
	mypy --strict --cache-dir $(BUILD)/mypy scripts packaging shim/python/_gpufast

lint-shell:
	shellcheck -x .ci/run packaging/*sh scripts/*.sh tests/*.sh tests/gpu/*.sh tests/libraries/*.sh tests/slurm/*.sh examples/*.sbatch
	shellcheck -x -P SCRIPTDIR -e SC2015,SC2016,SC2119,SC2120 tests/cases/*.sh tests/cases/*/*.sh
