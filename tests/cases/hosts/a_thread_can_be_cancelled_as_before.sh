#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# Inside cuStreamCreate the shim saves the profile, and in the second run it also writes a warning.
program app <<'C'
int main(int argc, char **argv)
{
    int state;
    void *stream;
    use_card(0);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
    pthread_cancel(pthread_self());
    for (int i = 0; i < atoi(argv[1]); i++)
        cuStreamCreate(&stream, 0);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    puts(state == PTHREAD_CANCEL_ENABLE ? "enabled, and alive" : "disabled");
    return 0;
}
C
unset SIM_LOG # writing that would be a cancellation point
for streams in 1 4; do
    shimmed GPUFAST_LEVEL=fast GPUFAST_QUEUES=learned ./app $streams
    is out "enabled, and alive"
done
has err "hardware queues"
