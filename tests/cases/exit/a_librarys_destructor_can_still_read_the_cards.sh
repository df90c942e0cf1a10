#!/bin/bash
. "$(dirname "$0")/../lib.sh"

compile -shared -fPIC -o libstate.so -l:libcudart.so.13 <<'END'
#include <cuda_runtime_api.h>
void *kept;
int value = 5;
__attribute__((constructor)) void start()
{
    for (int card = 0; card < 2; card++)
        cudaSetDevice(card), cudaMalloc(&kept, 4);
    cudaMemcpy(kept, &value, 4, cudaMemcpyHostToDevice);
    value = 0;
}
__attribute__((destructor)) void save()
{
    cudaMemcpy(&value, kept, 4, cudaMemcpyDeviceToHost);
    printf("%d", value);
}
END
compile -o app -Wl,--no-as-needed -lstate <<<'int main() {}'
for mode in auto reset; do
    same GPUFAST_EXIT=$mode SIM_CARDS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=0 ./app
    is out 5
done
