#!/bin/bash
. "$(dirname "$0")/../python.sh"

package place <<<'import os; FOLDER = os.getcwd()'
script <<<'import place; print(place.FOLDER)'
mkdir other
in_python_batch <<'END'
script=$PWD/job.py
plainly() { "$PYTHON" "$script"; }
elsewhere() (cd other && plainly)
with_umask() (umask 077 && plainly)
ignoring() (trap '' USR1 && plainly)
piped() { plainly | cat; }
warm_up plainly
for way in elsewhere with_umask ignoring piped; do
    as_stock $way
    has err python_surroundings
done

warm_up elsewhere
rmdir other && mkdir other # another folder under the same name
as_stock elsewhere
has err python_surroundings

renamed() (cd new-name && plainly)
warm_up elsewhere
mv other new-name # the same folder under another name
as_stock renamed
has err python_surroundings
END
