#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
int status;
setsid();
if (fork()) return wait(&status), WEXITSTATUS(status)
C
with_misses session

# In the same session, but without its terminal.
needs script
launcher_that <<<'if (syscall(SYS_ioctl, open("/dev/tty", O_RDWR | O_CLOEXEC), 0x5422 /* TIOCNOTTY */)) return 1'
echo '. "$CASES/lib.sh"; warm ./job; missed ": session" ./with ./job' >script.sh
script -qec 'gpufast batch --level max --log summary -- bash script.sh' /dev/null >screen </dev/null || fail "$(<screen)"
