#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script first.py <<<'import heavy'
script <<<'open("written", "w").close(); import heavy'
echo 'open("written", "w").close(); import heavy' >no_card.py
in_python_batch <<'END'
warm_up "$PYTHON" first.py
for name in job.py no_card.py; do
    taken_back "it writes" "$PYTHON" "$name"
    as_stock "$PYTHON" "$name"
    has err "earlier runs of the script were taken back"
done
gpufast status --json >status.json
script <<<'import heavy; open("written", "w").close()'
served_as_stock job
lacks err "taken back"
END
json status.json '[.programs[] | select(.name == "job.py").misses[].cause] == ["effect-first", "taken-back-before"]'
