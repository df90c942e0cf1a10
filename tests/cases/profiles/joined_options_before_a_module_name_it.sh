#!/bin/bash
. "$(dirname "$0")/../python.sh"

script </dev/null
fast "$PYTHON" -Bum job
equal "$(learned script)" "-m job"
fast "$PYTHON" -mjob
equal "$(learned script)" "-m job"
