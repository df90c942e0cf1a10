# What the tests of Python standbys share. Stand-ins for libraries go into ./site-packages, and these three are named
# in GPUFAST_IMPORTS. A stand-in may also have the name of a listed library, such as torch.
# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
export SITE=${SITE-$PWD/site-packages} GPUFAST_IMPORTS=${GPUFAST_IMPORTS-library,heavy,other}
unset PYTHONUNBUFFERED
export PYTHONPATH=$SITE PYTHONDONTWRITEBYTECODE=1
[ -d "$SITE" ] || { mkdir "$SITE" && cp "$CASES/gpu.py" "$SITE"; }

# Each takes its source from stdin. A name may have slashes; a script uses a card at its end.
package() { mkdir -p "$(dirname "$SITE/$1")" && cat >"$SITE/$1.py"; }
script() { { cat && echo "__import__('gpu').use_card()"; } >"${1-job.py}"; }
native() { library "$SITE/lib$1.so" && package "$1" <<<"import ctypes; lib = ctypes.CDLL('$SITE/lib$1.so')"; }

job() { "$PYTHON" job.py "$@"; }
stock() { (unset LD_PRELOAD && "$@"); }

# Both of its streams, without the shim's summary, and its status. The summary goes to `err`.
outcome() {
    status=0
    "$@" >out 2>err </dev/null || status=$?
    cat out && { grep -v '^gpufast\[' err || true; } && echo "status $status"
}

is_idle() { for _ in 1 2 3; do gpufast status --json | grep -q '"importing": false' && sleep 0.02 || return; done; }

# Runs a command once, and waits until the templates have what it has imported.
warm_up() { outcome "$@" >/dev/null && until_true is_idle; }

as_stock() {
    local expected
    expected=$(stock outcome "$@")
    equal "$(outcome "$@")" "$expected"
}
served_as_stock() { as_stock "$@" && has err "standby: applied" "imports: applied"; }
taken_back() { as_stock "${@:2}" && has err "the launch took the job back" "$1"; } # DETAIL COMMAND...

in_python_batch() { in_batch "$@" < <(echo '. "$CASES/python.sh"' && cat); }

# The commonest tests: job.py acts as stock, and has all of its imports ahead; or imports one itself for this reason.
job_is_served() { in_python_batch <<<'warm_up job; served_as_stock job one two'; }
job_imports_itself() { CAUSE=$1 in_python_batch <<<'warm_up job; as_stock job one two; has err "imports: skipped" "$CAUSE"'; }

# Six runs of job.py give six different words in each column.
draws_differ() { # CAUSE
    CAUSE=$1 in_python_batch <<<'warm_up job; for _ in {1..6}; do outcome job | head -n 1; has err "$CAUSE"; done >draws'
    for column in $(seq "$(head -n 1 draws | wc -w)"); do
        equal "column $column: $(cut -d' ' -f"$column" draws | sort -u | wc -l)" "column $column: 6"
    done
}
