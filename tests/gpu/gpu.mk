# The examples and the GPU tests, which need nvcc.

NVCCFLAGS ?= -O2 -arch=all-major
# The toolkits whose runtimes the GPU tests cover.
GPU_TOOLKITS ?= $(CUDA_HOME)
GPU := $(BUILD)/gpu
STUBS = $(addprefix -L,$(wildcard $(CUDA_HOME)/lib*/stubs $(CUDA_HOME)/targets/*/lib/stubs))

EXAMPLES := $(patsubst %.cu,$(BUILD)/%,$(wildcard examples/*.cu)) \
    $(addprefix $(BUILD)/examples/,minimal-shared legacy-shared launches-shared \
        $(if $(HAS_OPENCL),opencl))

$(BUILD)/examples/api: NVCC_LIBS = -Iinclude -L$(BUILD) -lgpufast -Xlinker -rpath,'$$ORIGIN/..'
$(BUILD)/examples/product: NVCC_LIBS = -lcublas
$(BUILD)/examples/api: | $(LIBRARY)

$(BUILD)/examples/%: examples/%.cu examples/common.cuh
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) $< -o $@ $(NVCC_LIBS)

$(BUILD)/examples/%-shared: examples/%.cu examples/common.cuh
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) -cudart shared $< -o $@ -Xlinker -rpath,$(CUDA_HOME)/lib64

$(BUILD)/examples/opencl: examples/opencl.c
	@mkdir -p $(@D)
	$(COMPILE) $< -o $@ -lOpenCL

$(GPU)/opencl-%: $(SIM)/opencl-%
	@mkdir -p $(@D)
	cp $< $@

$(GPU)/scenarios: tests/gpu/build-scenarios.sh tests/gpu/steps_card.cu $(SCENARIO_SOURCES)
	@mkdir -p $(@D)
	for toolkit in $(GPU_TOOLKITS); do $< $$toolkit $(@D) $(filter-out $<,$^) || exit; done
	touch $@

$(GPU)/libraries: tests/gpu/libraries.cu
	@mkdir -p $(@D)
	$(NVCC) $< -o $@ -lcublas -lcufft

$(GPU)/handshake: tests/gpu/handshake.cu
	@mkdir -p $(@D)
	$(NVCC) $(NVCCFLAGS) $< -o $@ $(STUBS) -lcuda

$(GPU)/deep_free: tests/gpu/deep_free.cu
	@mkdir -p $(@D)
	$(NVCC) -shared -Xcompiler -fPIC $< -o $(@D)/libdeep_free.so
	$(NVCC) $< -o $@

$(GPU)/libplugin.so: tests/fixtures/plugin.c
	@mkdir -p $(@D)
	$(COMPILE) -shared -fPIC $< -o $@ $(STUBS) -lcuda

$(GPU)/linked: tests/fixtures/linked.c
	@mkdir -p $(@D)
	$(COMPILE) $< -o $@ $(STUBS) -lcuda

$(GPU)/copies: tests/programs/copies.c
	@mkdir -p $(@D)
	$(COMPILE) $< -o $@ $(STUBS) -lcuda -pthread

$(GPU)/%: tests/gpu/%.c
	@mkdir -p $(@D)
	$(COMPILE) $< -o $@ $(STUBS) -lcuda

.PHONY: examples gpu-tests check-gpu
examples: $(EXAMPLES)
gpu-tests: all examples $(addprefix $(GPU)/,scenarios libraries libplugin.so linked resources pinned \
    deep_free handshake copies $(if $(HAS_OPENCL),opencl-linked opencl-loaded))

HAS_GPU = $(shell nvidia-smi -L >/dev/null 2>&1 && echo yes)
check-gpu: all
	$(if $(HAS_GPU),$(MAKE) gpu-tests)
	tests/gpu/run.sh $(BUILD)
