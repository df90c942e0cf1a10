# What the black-box tests share. Each test is a script that sources this, and fails by its status.
# `make check TEST=NAME` runs one, and so does `bash tests/cases/GROUP/NAME.sh` after a `make check`.
# shellcheck shell=bash
set -eu
CASES=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

# Goes on in an empty folder, with no profile and no keeper.
fresh() {
    cd "$(mktemp -d -p "$PWD")"
    export XDG_CACHE_HOME=$PWD TMPDIR=$PWD SIM_LOG=$PWD/calls LSB_JOBID=$PWD
}

if [ -z "${SHIM-}" ]; then # not under the runner, which sets all this up
    export SOURCE=$CASES/../..
    export BUILD=${BUILD-$SOURCE/build}
    export SHIM=$BUILD/libgpufast.so PATH=$BUILD/sim:$BUILD:$PATH LD_LIBRARY_PATH=$BUILD/sim
    export HEADERS=${HEADERS-$(dirname "$(command -v nvcc)")/../include} ORPHANS_ARE_REAPED=yes
    cd "$(mktemp -d)"
    fresh
    echo "The test's files are in $PWD"
fi
PYTHON=${PYTHON-/usr/bin/python3}
export CASES PYTHON

fail() {
    echo "${LAST_RUN:+After $LAST_RUN: }$*" >&2
    [ "$BASH_SUBSHELL" = 0 ] || echo "(failed)" # so that a comparison of this subshell's output fails too
    exit 1
}
skip() { echo "$*" && exit 77; }
equal() { [ "$1" = "$2" ] || fail "expected: $2"$'\n'"     got: $1"; } # ACTUAL EXPECTED
is() { equal "$(<"$1")" "$2"; }                                         # FILE TEXT
contains() { [[ $(tr -d '\0' <"$1" && echo .) == *"$2"* ]]; }
count() { grep -acF -- "$2" "$1" || true; }
counts() { equal "$(count "$1" "$2") lines with '$2'" "$3 lines with '$2'"; } # FILE TEXT LINES
json() { [ "$(jq "$2" "$1")" = true ] || fail "not so: $2"$'\n'"$(head -c 2500 "$1")"; } # FILE FILTER
status_is() { equal "status $status" "status $1"; }

has() { # FILE TEXT...
    for text in "${@:2}"; do contains "$1" "$text" || fail "no '$text' in $1:"$'\n'"$(tail -n 40 "$1")"; done
}

lacks() { # FILE TEXT...
    for text in "${@:2}"; do ! contains "$1" "$text" || fail "'$text' is in $1:"$'\n'"$(grep -aF -- "$text" "$1")"; done
}

# Runs a command or a function, and leaves `status` and the files `out`, `err` and `calls`, which is
# the simulated driver's log. That driver also says there when a call has broken its rules.
run() { # [NAME=VALUE...] COMMAND...
    LAST_RUN=$* status=0
    : >calls
    (
        while [[ $1 =~ ^[A-Za-z_0-9]+= ]]; do export "${1?}" && shift; done
        "$@"
    ) >out 2>err || status=$?
    lacks calls VIOLATION
}
shimmed() { run LD_PRELOAD="$SHIM" "$@"; }
logged() { shimmed GPUFAST_LOG=summary "$@"; }

# Runs it without the shim and then with it, and expects the same output and status. A crash or a
# time-out fails the test, unless the step kill asks for it.
same() {
    run "$@"
    local stock_status=$status stock_out
    stock_out=$(<out)
    [[ $status != 2 && ($status -lt 124 || $* == *kill:*) ]] || fail "without the shim it gave $status: $(<err)"
    shimmed "$@"
    is out "$stock_out"
    status_is "$stock_status"
}

# Calls a function with the steps of each line of tests/scenarios.txt, or of these lines of it.
each_scenario() { # FUNCTION [SED_RANGE]
    local lists steps
    mapfile -t lists < <(sed -n "${2-1,\$}p" "$SOURCE/tests/scenarios.txt" | grep '^[a-z]')
    [ ${#lists[@]} -gt 5 ] || fail "the scenarios are missing"
    for steps in "${lists[@]}"; do eval "$1 $steps"; done
}

CONTAINER=(unshare --map-root-user --pid --fork --mount-proc)
needs() { for tool; do command -v "$tool" >/dev/null || skip "there is no $tool"; done; }
needs_container() { "${CONTAINER[@]}" true || skip "no PID namespaces"; }
needs_handoff() { [ "$ORPHANS_ARE_REAPED" = yes ] || skip "PID 1 does not reap here"; }
needs_huge_pages() {
    [[ $(uname -r) =~ ^([6-9]|[1-9][0-9])\.[1-9] ]] && grep -qv '\[never' /sys/kernel/mm/transparent_hugepage/enabled ||
        skip "the kernel has no MADV_COLLAPSE"
}

# Runs a line of sh with an empty file system at this path.
with_tmpfs() { # 'MOUNT_OPTIONS PATH' LINE
    unshare --map-root-user --mount sh -c "mount -t tmpfs none $1 && test -x '$BUILD/gpufast'" || skip "no private mounts"
    run unshare --map-root-user --mount sh -c "mount -t tmpfs none $1 && $2"
}

keeper_runs() { gpufast keep --status | grep -q 'is running (pid'; }
no_keeper_runs() { ! keeper_runs; }
is_gone() { ! kill -0 "$1" 2>/dev/null; }
state_is() { [ "$(ps -o state= -p "$1" | uniq)" = "$2" ]; } # PID[,PID...] LETTER

# The fewest runs that ab can do.
ab() { run gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0 --levels 0 "$@"; }

until_true() { # COMMAND...
    for _ in {1..2000}; do "$@" && return || sleep 0.01; done
    fail "this never became true: $*"
}

# Compiles tests/programs/NAME.c into ./NAME, and links it with the simulated driver.
built() { compile -o "$@" -iquote "$SOURCE" -Wl,--as-needed -l:libcuda.so.1 <"$SOURCE/tests/programs/${1%.so}.c"; } # NAME [FLAGS...]

# Both compile the C on stdin, behind gpu.h, and link it with the simulated driver if it calls that.
program() { # NAME [FLAGS...]
    cc -w -D_GNU_SOURCE -include "$CASES/gpu.h" -x c - -x none -o "$@" -pthread -Wl,-rpath,"$PWD" -L. \
        -L"$BUILD/sim" -Wl,--as-needed -l:libcuda.so.1 -ldl
}
# The same with only the headers that the C includes itself, cuda.h among them.
compile() { cc -w -D_GNU_SOURCE -I"$HEADERS" -x c - -x none -L. -L"$BUILD/sim" -Wl,-rpath,"$PWD" -pthread "$@" -ldl; }
library() { program "$@" -shared -fPIC; }

# Runs a command with the shim at `fast`, and with learned queues. Its stderr, with the shim's summary, goes to `log`.
fast() {
    : >"$SIM_LOG"
    timeout -s KILL 60 env GPUFAST_LEVEL=fast GPUFAST_QUEUES=learned GPUFAST_LOG=summary LD_PRELOAD="$SHIM" "$@" 2>log
}

# The numbers of compute and copy queues that the driver took in the last `fast`.
queues() { sed -n 's/^queues \(.*\), copy queues /\1 /p' "$SIM_LOG" | tail -n 1; }

# The value of a field in the only profile.
learned() { sed -n "s/^$1 //p" "$XDG_CACHE_HOME"/gpufast/*.profile; }

# Runs the bash on stdin in a batch at `max`, in a session of its own and with these functions. Its
# stderr goes to the file `log`.
in_batch() { # OPTIONS...
    cat >script.sh
    timeout -s KILL 200 setsid -w gpufast batch --level max --log summary "$@" -- bash -c '. "$CASES/lib.sh"; . ./script.sh' 2>log ||
        fail "the batch gave $?:"$'\n'"$(grep -Ev 'gpufast\[[0-9]+\]: ([^is]|start|in all)' log | tail -n 20)"
}

# The same in a mount namespace of its own, after a line of sh, which skips the test if it fails.
in_private_mounts() { # LINE OPTIONS...
    unshare --map-root-user --mount sh -c "$1" || skip "no private mounts"
    unshare --map-root-user --mount bash -c "$1"' && . "$CASES/lib.sh" && in_batch "$@"' - "${@:2}"
}

# How many standbys wait for a launch.
parked() { gpufast status --json | jq .held.standbys; }
has_parked() { [ "$(parked)" -ge "${1-1}" ]; }

# The batch's processes that have this name, or with "" all of them.
in_batch_named() { # NAME [ANCESTOR]
    for pid in $(pgrep -P "${2-${GPUFAST_BATCH%%:*}}"); do
        ! grep -qs "^$1" "/proc/$pid/comm" || echo "$pid"
        in_batch_named "$1" "$pid"
    done
}

# What a process has open, one in each line.
files_of() { readlink /proc/"$1"/fd/*; }

# Repeats a command until its next launch will find a standby.
warm() {
    gpufast status --release >/dev/null
    for _ in 1 2 3; do "$@" >/dev/null 2>&1 </dev/null || true; done
    until_true has_parked
}

# Each runs a command, with its stderr in `err`, and checks what became of the launch.
served() { "$@" 2>err || fail "$* gave $?: $(<err)"; has err "standby: applied"; }
missed() { "${@:2}" 2>err || fail "${*:2} gave $?: $(<err)"; grep "standby: skipped" err >why || true; has why "$1"; }

# Compiles `job`, which uses a card and then runs the statements, and `with`, which runs the C on stdin
# and then executes its arguments.
job_that() { program job <<<"int main(int argc, char **argv) { use_card(0); ${1-}; return 0; }"; }
launcher_that() { program with <<<"int main(int argc, char **argv) { $(cat); return execvp(argv[1], argv + 1); }"; }

# The commonest test of an attribute: a launch through `with` is not served, because of that attribute.
with_misses() { # ATTRIBUTE
    job_that
    ./with true || skip "this system does not allow it"
    in_batch <<<"warm ./job; missed ': $1' ./with ./job; served ./job"
}

# The same for each line of C on stdin that this system allows.
each_misses() { # ATTRIBUTE
    job_that
    local launchers=() source
    while read -r source; do
        launcher_that <<<"if ($source) return 1"
        ./with true || continue
        mv with "with-${#launchers[@]}" && launchers+=("./with-${#launchers[@]}")
    done
    [ ${#launchers[@]} != 0 ] || skip "this system allows none of it"
    in_batch <<<"warm ./job; for with in ${launchers[*]}; do missed ': $1' \$with ./job; until_true has_parked; served ./job; done"
}

# For single groups of tests, in the order of their folders.

# Runs a fixture of the aarch64 build under qemu-user, which cannot start the helper.
emulated() { # shim|"" PROGRAM STEPS...
    needs qemu-aarch64 "$BUILD/aarch64/sim/shared"
    run qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$BUILD/aarch64/sim" \
        -E LD_PRELOAD="${1:+$BUILD/aarch64/libgpufast.so}" "$BUILD/aarch64/sim/$2" "${@:3}"
}

early() { shimmed SIM_INIT_MS=30 GPUFAST_EARLY=on "$@"; }

make_here() { env -u MAKEFLAGS make -s -j2 CUDA_INCLUDE="$HEADERS" "$@"; }
make_install() { # from a copy of the build, since another LIBDIR links the command anew
    mkdir -p b && cp -a "$BUILD"/{obj,*.h,*.so,gpufast*} b
    make_here -C "$SOURCE" BUILD="$PWD/b" install "$@"
}
does_main_job() {
    run "$@" static set:0 launch
    has out "launch = 1" && has err "defer: applied" && lacks err "not beside the library"
}

keeper_pid() { gpufast keep --status | tr -dc 0-9; }

# Compiles `app`, which pins 9 MiB at `p` and then runs the statements.
program_that_pins() { # STATEMENTS [LIBRARY]
    compile -o app "${@:2}" -l:libcuda.so.1 <<END
#include <cuda.h>
#include <dlfcn.h>
int main()
{
    CUcontext context;
    char *p;
    cuInit(0), cuDevicePrimaryCtxRetain(&context, 0), cuCtxSetCurrent(context);
    cuMemHostAlloc(&p, 9 << 20, CU_MEMHOSTALLOC_PORTABLE);
    $1;
}
END
}

# shellcheck disable=SC2034,SC2054
MPIRUN=(mpirun --allow-run-as-root --oversubscribe --mca btl self,vader)

# Release 0.1.0 wrote them: for a program with work to overlap, and for a stripped one.
export OLD_RECORDS=$SOURCE/tests/fixtures/format-1.jsonl

tune() { run SIM_CONTEXT_MS=120 gpufast tune -r 5 -w 0 "$@"; }
tune_says() { tune --try "${@:2}" && has out "$1" && status_is 0 && equal "$(echo gpufast-*)" "gpufast-*"; } # TEXT STEP ARGUMENTS...
