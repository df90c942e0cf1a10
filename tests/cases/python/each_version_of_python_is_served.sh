#!/bin/bash
. "$(dirname "$0")/../python.sh"

for PYTHON in "$SOURCE"/build/tools/python3.*/bin/python3 ~/.pyenv/versions/3.{10,12,13}.*/bin/python3; do
    [ -x "$PYTHON" ] || continue
    echo "$PYTHON"
    rm -rf environment && "$PYTHON" -m venv --without-pip --system-site-packages environment
    tests=(python/{scripts_as_researchers_write_them,the_runs_objects_are_finalised,forked_runs_draw_their_own_numbers})
    # The oldest and the newest.
    [[ $PYTHON != "$SOURCE"/* ]] || tests+=(imports/a_run_that_meets_a_later_import_in_other_surroundings_says_so
        imports/an_edit_keeps_the_imports_unless_one_has_read_the_script)
    for test in "${tests[@]}"; do
        folder=$(mktemp -d -p "$PWD")
        (cd "$folder" && SITE=$folder/site-packages PYTHON=$folder/../environment/bin/python3 bash "$CASES/$test.sh") || [ $? = 77 ]
    done
    tried=yes
done
[ -n "${tried-}" ] || skip "there is only one Python"
