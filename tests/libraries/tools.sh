#!/bin/bash
# Usage: tools.sh BUILD PYTHON [TEST...]. Runs real tools in a batch, and compares their output with stock's.
# PYTHON has the packages of requirements.txt.
# shellcheck disable=SC2317 # tests are called by name
set -u
if [ "$1" != --in-batch ]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    cp "$(dirname "$0")"/tools/* "$work"
    PATH=$(realpath "$1"):$(realpath "$(dirname "$(command -v "$2")")"):$PATH
    script=$(realpath "$0")
    cd "$work" || exit
    GPUFAST_PROFILES=$work/profiles OMP_NUM_THREADS=1 gpufast batch -q --level max --imports torch -- "$script" --in-batch "${@:3}"
    exit
fi

await_templates() {
    while sleep 0.3 && [[ $(gpufast status --json) == *'"importing": true'* ]]; do :; done
}

outcome() { # COMMAND... Prints both streams and the status, but no time.
    { "$@" 2>&1 </dev/null; echo "status $?"; } | sed -E 's/ in [0-9.]+s//'
}

# The last of three runs must have had its imports from a template, in as many processes as SERVED says.
same() { # COMMAND...
    GPUFAST=off outcome "$@" >expected
    for _ in 1 2 3; do
        rm -rf records
        GPUFAST_REPORT=$PWD/records outcome "$@" | diff expected - || return
        await_templates
    done
    [ "$(cat records/*.jsonl | grep -cE '\b[1-9][0-9]*\.[0-9]+ s ahead')" -ge "${SERVED-1}" ] || ! cat records/*.jsonl
}

test_pytest() {
    same pytest -p no:cacheprovider test_sample.py && grep -q "Captured stderr" expected && grep -q "from a test" expected
}

test_unittest() { same python3 -m unittest -b test_sample; }

test_coverage() {
    SERVED=0 same pytest -q -p no:cacheprovider --cov=measured --cov-report=term-missing test_sample.py &&
        grep -E "^measured.py +5 +1 +80% +7" expected
}

test_torchrun() { SERVED=2 same torchrun --standalone --nproc-per-node 1 rank.py && grep -qx "0 1.0" expected; }

test_accelerate() {
    SERVED=2 same accelerate launch --num_processes 1 --num_machines 1 --mixed_precision no --dynamo_backend no rank.py
}

# It comes first: a kernel cannot come back from a template that was made for another tool's variables.
test_a_notebook() {
    same python3 -m nbconvert --log-level ERROR --execute --to markdown --stdout notebook.ipynb && grep -q "tensor(2.)" expected
}

test_operators() {
    python3 operators.py dynamo && await_templates && same python3 operators.py && grep -qF "tensor([2.])" expected
}

test_patched_transformers() { same python3 patched.py && grep -qx "status 0" expected; }

shift
[ $# != 0 ] || mapfile -t names < <(compgen -A function test_)
failed=0
python3 -c "import torch"
await_templates
for name in "${names[@]}" "${@/#/test_}"; do
    if "$name" >log 2>&1; then echo "ok: $name"; else echo "FAIL: $name" && cat log expected && failed=1; fi
done
exit $failed
