#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program streams <<'C'
int main(int argc, char **argv)
{
    void *stream;
    use_card(0);
    for (int i = 0; i < atoi(argv[1]); i++)
        cuStreamCreate(&stream, 0);
    return argc > 2 && raise(SIGKILL);
}
C
fast ./streams 0
fast ./streams 0
lacks log "hardware queues"
fast ./streams 1 # which takes the spare queue
lacks log "hardware queues"
fast GPUFAST_LOG=off ./streams 4 killed || true
equal "$(count log GPUFAST_QUEUES=all)" 1
fast ./streams 4
equal "$(queues)" "6 1"
lacks log "hardware queues"
