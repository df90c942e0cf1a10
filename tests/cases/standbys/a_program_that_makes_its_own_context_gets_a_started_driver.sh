#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<<'int main(void) { void *context; return cuInit(0) || cuCtxCreate_v2(&context, 0, 0); }'
in_batch <<<'warm ./job; served ./job'
lacks calls cuDevicePrimaryCtxRetain
