#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program streams <<'C'
static void *on_own_stream(void *unused)
{
    use_card(0);
    return (void *)(long)cuStreamQuery((void *)2); /* CU_STREAM_PER_THREAD */
}
static void *by_variant(void *unused)
{
    use_card(0);
    return (void *)(long)cuStreamSynchronize_ptsz(NULL);
}
int main(int argc, char **argv)
{
    void *stream;
    pthread_t thread;
    use_card(0);
    for (char *way = argv[1]; *way; way++)
        if (*way == 's')
            cuStreamCreate(&stream, 0);
        else
            pthread_create(&thread, NULL, *way == 't' ? on_own_stream : by_variant, NULL), pthread_join(thread, NULL);
}
C
second_run() { rm -rf gpufast && fast ./streams "$1" && fast ./streams "$1" && queues; }
equal "$(second_run '')" "2 1"
equal "$(second_run ss)" "4 1"
equal "$(second_run stt)" "5 1"
equal "$(second_run vvv)" "5 1"
equal "$(second_run ssssss)" "8 1"
