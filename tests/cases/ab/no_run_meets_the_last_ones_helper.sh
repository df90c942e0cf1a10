#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab -r 3 -- sh -c 'ls busy >>met; touch busy; (sleep 0.1; rm busy) >&- 2>&- &'
is met ""
