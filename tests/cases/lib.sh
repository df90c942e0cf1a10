# What the black-box tests share. Each test is a script that sources this, and fails by its status.
# `make check TEST=NAME` runs one, and so does `bash tests/cases/GROUP/NAME.sh` after a `make check`.
# shellcheck shell=bash
set -eu
CASES=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
if [ -z "${SHIM-}" ]; then # not under the runner, which sets all this up
    export SOURCE=$CASES/../..
    export BUILD=${BUILD-$SOURCE/build}
    export SHIM=$BUILD/libgpufast.so PATH=$BUILD/sim:$BUILD:$PATH LD_LIBRARY_PATH=$BUILD/sim
    cd "$(mktemp -d)"
    export XDG_CACHE_HOME=$PWD TMPDIR=$PWD SIM_LOG=$PWD/calls LSB_JOBID=$PWD
    echo "The test's files are in $PWD"
fi
PYTHON=${PYTHON-/usr/bin/python3}
export CASES PYTHON

fail() { echo "$*" && exit 1; }
skip() { echo "$*" && exit 77; }
equal() { [ "$1" = "$2" ] || fail "expected: $2"$'\n'"     got: $1"; }         # ACTUAL EXPECTED
has() { grep -qF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(tail -n 40 "$1")"; } # FILE TEXT
lacks() { ! grep -F -- "$2" "$1" || fail "'$2' is in $1"; }
count() { grep -cF -- "$2" "$1" || true; }

until_true() { # COMMAND...
    for _ in {1..2000}; do "$@" && return || sleep 0.01; done
    fail "this never became true: $*"
}

# Both compile the C on stdin, behind gpu.h, and link it with the simulated driver if it calls that.
program() { # NAME [FLAGS...]
    cc -w -D_GNU_SOURCE -include "$CASES/gpu.h" -x c - -x none -o "$@" -pthread -Wl,-rpath,"$PWD" -L. \
        -L"$BUILD/sim" -Wl,--as-needed -l:libcuda.so.1 -ldl
}
library() { program "$@" -shared -fPIC; }

# Runs a command with the shim at `fast`. Its stderr, with the shim's summary, goes to the file `log`.
fast() {
    : >"$SIM_LOG"
    timeout -s KILL 60 env GPUFAST_LEVEL=fast GPUFAST_LOG=summary LD_PRELOAD="$SHIM" "$@" 2>log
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
        fail "the batch gave $?:"$'\n'"$(grep -v 'gpufast\[' log | tail -n 20)"
}

# How many standbys wait for a launch.
parked() { gpufast status --json | jq .held.standbys; }
has_parked() { [ "$(parked)" -ge "${1-1}" ]; }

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
