#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app <<<'int main() { void *context; usleep(90000); return cuInit(0) || cuCtxCreate_v2(&context, 0, 0); }'
early ./app
counts calls "made " 1

early static sleep:400 create # nothing shows it beforehand, so the context is given up
has calls "destroyed 0"
