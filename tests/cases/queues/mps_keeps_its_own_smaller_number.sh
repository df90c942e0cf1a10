#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_MPS=1
fast static streams:2
fast static streams:2
equal "$(queues)" "2 8"
