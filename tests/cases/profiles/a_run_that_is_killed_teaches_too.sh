#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast static launch
fast static streams:4 kill:9 || true
fast static launch
equal "$(queues)" "6 1"
