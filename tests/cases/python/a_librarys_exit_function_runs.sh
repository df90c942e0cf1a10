#!/bin/bash
. "$(dirname "$0")/../python.sh"

native tidy <<'END'
extern int Py_AtExit(void (*)(void));
static void finish(void) { puts("finished"); }
void start(void) { Py_AtExit(finish); }
END
echo 'lib.start()' >>"$SITE/tidy.py"
script <<<'import tidy'
job_is_served "its exit stays slow, for libtidy.so"
has out finished
