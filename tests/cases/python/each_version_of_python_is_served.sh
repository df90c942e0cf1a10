#!/bin/bash
. "$(dirname "$0")/../python.sh"

for PYTHON in "$SOURCE"/build/tools/python3.*/bin/python3; do
    [ -x "$PYTHON" ] || continue
    echo "$PYTHON"
    rm -rf environment && "$PYTHON" -m venv --without-pip --system-site-packages environment
    for test in python/{a_served_run_has_nothing_of_ours,forked_runs_draw_their_own_numbers} \
        imports/a_module_is_not_there_before_the_run_asks_for_it; do
        folder=$(mktemp -d -p "$PWD")
        (cd "$folder" && SITE=$folder/site-packages PYTHON=$folder/../environment/bin/python3 bash "$CASES/$test.sh") || [ $? = 77 ]
    done
    tried=yes
done
[ -n "${tried-}" ] || skip "there is only one Python"
