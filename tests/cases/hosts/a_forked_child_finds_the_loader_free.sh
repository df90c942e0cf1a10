#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libplain.so <<<'int plain;'
program job <<'C'
static void *probe(void *unused)
{
    for (;;)
        dlsym(RTLD_DEFAULT, "cuDriverGetVersion");
}
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, probe, NULL);
    for (int status, i = 0; i < 1500; i++) {
        if (!fork())
            alarm(20), _exit(!dlopen("./libplain.so", RTLD_NOW));
        if (wait(&status) < 0 || status)
            _exit(1);
    }
    _exit(0);
}
C
LD_PRELOAD=$SHIM ./job || fail "a child hung in dlopen"
