#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast static sleep:20 launch
profile=$(echo gpufast/*.profile)
{ head -n 3 "$profile" && tail -n +4 "$SOURCE/tests/fixtures/release-0.2.0.profile"; } >old
mv old "$profile"

gpufast doctor --json --level fast static >shown
equal "$(jq -c '.program.profiles[0].learned | [.cards, .streams, .works_first]' shown)" "[1,1,1]"
fast static sleep:20 launch
equal "$(queues)" "8 8"
has log "cards: applied"
has log "early: skipped: its profile is from release 0.2.0"
fast static sleep:20 launch
equal "$(queues)" "2 1"
