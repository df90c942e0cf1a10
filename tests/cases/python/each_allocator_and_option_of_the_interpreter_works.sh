#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy, sys; print(sys.flags, sys.path, sys.stdout.write_through)'
in_python_batch <<'END'
for launch in "$PYTHON -X dev" "env PYTHONMALLOC=debug $PYTHON" "$PYTHON -uOO"; do
    warm_up $launch job.py
    served_as_stock $launch job.py
done
for option in -i "-X importtime" "-X lazy_imports=all" -S; do
    for _ in 1 2; do outcome "$PYTHON" $option job.py >/dev/null; status_is 0; done
    has err "its interpreter cannot be forked"
done
END
