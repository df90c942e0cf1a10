#!/bin/bash
. "$(dirname "$0")/../lib.sh"

nccl='int ncclCommInitRank(void) { return !dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"); }'
library libnccl.so <<<"$nccl"
program job <<'C'
int main(int argc, char **argv)
{
    int (*start)(void) = dlsym(dlopen("libnccl.so", RTLD_NOW), "ncclCommInitRank");
    if (argc > 1 && *argv[1] == 'b')
        start();
    use_card(0);
    return argc > 1 && *argv[1] == 'a' && start();
}
C
learn() {
    rm -rf gpufast
    fast ./job
    fast ./job
}
is_unlimited() {
    fast "$@"
    equal "$*: $(queues)" "$*: 8 8"
    lacks log "hardware queues"
}

learn
equal "$(queues)" "2 1"
fast ./job after
has log "hardware queues" "may use NCCL"
is_unlimited ./job

learn
is_unlimited GPUFAST_EARLY=off ./job before # on a busy machine, dlopen is slow enough for an early start
is_unlimited ./job

for peers in RANK=0 OMPI_COMM_WORLD_LOCAL_RANK=1 CUDA_VISIBLE_DEVICES=0,1; do
    learn
    is_unlimited "$peers" GPUFAST_EARLY=on ./job # whose driver starts before the library is loaded
    rm -rf gpufast
    fast "$peers" ./job
    is_unlimited ./job
done

# These call CUDA without dlsym, where the shim does not see who calls.
for call in 'cuInit(0)' 'cudaGetDevice(0)'; do
    library libnccl.so <<<"$nccl int cudaGetDevice(int *) __attribute__((weak)); int other(void) { return ${call}; }"
    learn
    is_unlimited ./job
done
