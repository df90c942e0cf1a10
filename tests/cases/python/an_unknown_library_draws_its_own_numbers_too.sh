#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import stranger; print(stranger.draw())'
while read -r source; do
    package stranger <<<"import os, random, time, uuid; $source"
    draws_differ "so each standby imports for itself"
done <<'END'
draw = random.Random().random
key = os.urandom(8); draw = key.hex
key = open("/dev/urandom", "rb").read(8); draw = key.hex
first = random.random(); draw = lambda: first
import ctypes; key = ctypes.create_string_buffer(8); ctypes.CDLL(None).getrandom(key, 8, 0); draw = key.raw.hex
generator = random.Random(time.time_ns()); draw = generator.random
draw = random.Random(time.time()).random
SEED = time.time_ns(); draw = lambda: SEED
name = [f"run-{os.getpid()}"]; draw = lambda: name[0]
END
for source in 'syscall(SYS_getrandom, &key, 4, 0)' 'key = arc4random()' 'fread(&key, 4, 1, file = fopen("/dev/urandom", "r")), fclose(file)'; do
    native stranger <<<"#include <sys/syscall.h>
        int key; FILE *file; int draw(void) { return key; } __attribute__((constructor)) static void f(void) { $source; }"
    script <<<'import stranger; print(stranger.lib.draw())'
    draws_differ "takes entropy in libstranger.so"
done
