#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
int main(int argc, char **argv)
{
    static char same[] = "CUDA_CACHE_MAXSIZE=5";
    char **entry = environ;
    while (strcmp(*entry, same))
        entry++;
    switch (*argv[1]) {
    case 's': setenv("CUDA_CACHE_MAXSIZE", "5", 1); break;
    case 'l': setenv("CUDA_MODULE_LOADING", "LAZY", 1); break;
    case 'm': *entry = same; break;
    case 'i': (*entry)[strlen(same) - 1] = '6'; break;
    case 'h': setenv("CUDA_HOME", "/", 1); break;
    }
    read_input();
    use_card(0);
}
C
export CUDA_CACHE_MAXSIZE=5
for way in setenv:skipped lazy:skipped moved:skipped in-place:skipped home:applied; do
    rm -rf gpufast
    fast ./job $way && fast ./job nothing
    has log "early: ${way#*:}"
done

fast GPUFAST_LOG=off ./job in-place
has log "it has changed a CUDA variable"
fast ./job nothing
has log "early: skipped"
