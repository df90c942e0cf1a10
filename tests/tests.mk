include tests/fixtures/fixtures.mk
include tests/gpu/gpu.mk

fixtures: all $(FIXTURES)
