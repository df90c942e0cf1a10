# What the tests of Python standbys share. Stand-ins for libraries go into ./site-packages.
# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
export SITE=${SITE-$PWD/site-packages}
unset PYTHONUNBUFFERED
export PYTHONPATH=$SITE PYTHONDONTWRITEBYTECODE=1
[ -d "$SITE" ] || { mkdir "$SITE" && cp "$CASES/gpu.py" "$SITE"; }

# Each takes its source from stdin. A package counts its imports; a script uses a card at its end.
package() { { cat && echo "open('$PWD/imports-of-$1', 'a').write('.')"; } >"$SITE/$1.py"; }
script() { { cat && echo "__import__('gpu').use_card()"; } >"${1-job.py}"; }
native() { library "$SITE/lib$1.so" && package "$1" <<<"import ctypes; lib = ctypes.CDLL('$SITE/lib$1.so')"; }
imports_of() { wc -c <"imports-of-$1"; }

job() { "$PYTHON" job.py "$@"; }
stock() { (unset LD_PRELOAD && "$@"); }

# Both of its streams, without the shim's summary, and its status. The summary goes to `err`.
outcome() {
    status=0
    "$@" >out 2>err </dev/null || status=$?
    cat out && { grep -v '^gpufast\[' err || true; } && echo "status $status"
}

warm_up() { for _ in 1 2 3; do outcome "$@" >/dev/null; done; }
as_stock() {
    local expected
    expected=$(stock outcome "$@")
    equal "$(outcome "$@")" "$expected"
}
job_does_not_import() { # PACKAGE [ARGUMENTS...]
    local before
    before=$(imports_of "$1") && outcome job "${@:2}" >/dev/null && [ "$(imports_of "$1")" = "$before" ]
}
served_as_stock() { as_stock "$@" && has err "standby: applied"; }

# The commonest test: job.py is served with all of its imports done, or with that cause, and acts as stock.
in_python_batch() { in_batch "$@" < <(echo '. "$CASES/python.sh"' && cat); }
job_is_served() { # [CAUSE]
    CAUSE=${1-imports: applied} in_python_batch <<<'warm_up job; served_as_stock job one two; has err "$CAUSE"'
}

# Twelve runs of job.py give twelve different words in each column.
draws_differ() { # CAUSE
    CAUSE=$1 in_python_batch <<<'warm_up job; for _ in {1..12}; do outcome job | head -n 1; has err "$CAUSE"; done >draws'
    for column in $(seq "$(head -n 1 draws | wc -w)"); do
        equal "column $column: $(cut -d' ' -f"$column" draws | sort -u | wc -l)" "column $column: 12"
    done
}
