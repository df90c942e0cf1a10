#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# Each of the wrappers ends the process if it comes before the constructor.
cc -w -shared -fPIC -x c - -o libwrapper.so -ldl <<'C'
static int ready;
__attribute__((constructor)) static void set_up(void) { ready = 1; }
void *dlsym(void *, const char *);
#define WRAP(name) long name(long a, long b, long c, long d) { \
    if (!ready) __builtin_trap(); \
    return ((long (*)(long, long, long, long))dlsym((void *)-1, #name))(a, b, c, d); }
WRAP(open) WRAP(read) WRAP(close) WRAP(access) WRAP(stat) WRAP(readlink) WRAP(getenv) WRAP(getpid)
WRAP(clock_gettime) WRAP(getrlimit) WRAP(socket) WRAP(fcntl)
C
for order in "$SHIM $PWD/libwrapper.so" "$PWD/libwrapper.so $SHIM"; do
    for command in /bin/true "static sleep:20 launch" "shared sleep:20 launch"; do
        gpufast batch --level max -- sh -c "for _ in 1 2 3; do LD_PRELOAD='$order' $command || exit; done" ||
            fail "$command under $order"
    done
done
