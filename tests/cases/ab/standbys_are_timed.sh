#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab --breakdown 1 --export-json a.json --level max -- static launch
status_is 0
json a.json .results[1].mechanisms.standby.applied
