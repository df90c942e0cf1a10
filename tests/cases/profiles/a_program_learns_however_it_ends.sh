#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
int main(int argc, char **argv)
{
    read_input();
    use_card(0);
    switch (*argv[1]) {
    case '_': _exit(0);
    case 'q': quick_exit(0);
    case 'a': abort();
    case 'k': raise(SIGKILL);
    case 'r': syscall(SYS_exit_group, 0);
    }
}
C
ulimit -c 0
for ending in _exit:2 quick_exit:2 abort:2 kill:0 raw:0; do
    rm -rf gpufast records && mkdir records
    for _ in 1 2; do fast GPUFAST_REPORT=records ./job $ending || true; done
    equal "$ending $(queues)" "$ending 2 1"
    has calls "cuInit 0 thread"
    equal "$(find records -name '*.jsonl' | wc -l)" "${ending#*:}"
done
