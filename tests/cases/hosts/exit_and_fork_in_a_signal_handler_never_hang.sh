#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run "$SOURCE/tests/signals.sh" "$BUILD" 280
is out "280 runs with a signal: 0 failures"
