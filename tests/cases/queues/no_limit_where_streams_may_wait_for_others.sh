#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library librenamed.so <<<'int ncclCommInitRank(void) { return 0; }'
library libshmem.so <<<'int nvshmem_malloc(void) { return 0; }'
library libtransport.so <<<'int ucp_init_version(void) { return 0; }'
library libplain.so <<<'int plain;'
program job <<'C'
int main(int argc, char **argv)
{
    static int flag;
    if (*argv[1] == 'b')
        dlopen(argv[2], RTLD_NOW);
    use_card(0);
    if (*argv[1] == 'a' || *argv[1] == 'd')
        dlopen(argv[2], RTLD_NOW | (*argv[1] == 'd' ? RTLD_DEEPBIND : 0));
    return *argv[1] == 'w' && cuStreamWriteValue32_v2(NULL, &flag, 1, 0);
}
C
for way in "before librenamed.so" "after libshmem.so" "after libtransport.so" "deep libplain.so" "write value"; do
    rm -rf gpufast
    fast ./job after libplain.so
    # shellcheck disable=SC2086
    fast ./job $way
    [ "$(queues)" = "8 8" ] || has log "hardware queues"
    fast ./job after libplain.so
    equal "$way: $(queues)" "$way: 8 8"
done
