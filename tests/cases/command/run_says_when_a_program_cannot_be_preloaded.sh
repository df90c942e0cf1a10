#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cc -static -xc - -o fixed <<<'int main(void) {}'
run gpufast run ./fixed
has err "it is fully static"
status_is 0
[ $UID = 0 ] || skip "only root can give a file away"
cp /bin/true other && chown 1 other && chmod u+s other
run gpufast run ./other
has err "it is setuid"
