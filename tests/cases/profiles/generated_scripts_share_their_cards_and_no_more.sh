#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
job() { # PATH LAST_LINE
    mkdir -p "$(dirname "$1")"
    printf 'import gpu, time\ntime.sleep(0.02)\ngpu.use_card()\n%s\n' "$2" >"$1"
    fast "$PYTHON" "$1"
}
shares_only_cards() { has log "cards: applied" && lacks log "early: applied" && equal "$(queues)" "8 8"; }

job work/1/.command.sh 'seed = 1' && job work/2/.command.sh 'seed = 2' && shares_only_cards
job .snakemake/scripts/tmpa1b2c3d4.step.py 'seed = 3' && job .snakemake/scripts/tmp_9z8y7x6.step.py 'seed = 4' && shares_only_cards
equal "$(find gpufast -type f | wc -l)" 2
job tmp_example.py '' && job tmp_example.py '' && has log "profile: applied"
job 1/step.py '' && job 2/step.py '' && shares_only_cards
job 3/step.py 'other = True' && lacks log "cards: applied"
