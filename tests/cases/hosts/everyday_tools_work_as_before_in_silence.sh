#!/bin/bash
# With the module loaded, everything else on a node gets the shim too.
. "$(dirname "$0")/../lib.sh"

works() {
    same GPUFAST_EARLY=on GPUFAST_CARDS=all GPUFAST_SYNC=adaptive GPUFAST_LOG=debug "$@"
    status_is 0 && test -s out && lacks err gpufast && is calls ""
}
works bash -c 'export A=1; unset A; x=$(echo a | tr a b); echo $x ${A-gone}'
works sh -c 'env -i B=2 env'
works "$PYTHON" -c 'import ctypes, os, ssl, subprocess
os.environ["A"] = "1"
print(subprocess.getoutput("echo $A"), [hasattr(ctypes.CDLL(None), name) for name in ("cuMemAlloc_v2", "clFinish")])'
works sh -c 'echo "int main(void) { return 0; }" | gcc -flto -x c - && ./a.out && echo built'
works gdb -q -batch -ex 'python print(6 * 7)' /bin/true
works valgrind -q --error-exitcode=9 --leak-check=full /bin/echo checked
