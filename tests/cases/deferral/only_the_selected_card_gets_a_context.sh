#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SIM_CARDS=4 static set:2 flags:4 launch
counts calls "made " 1
has calls "made 2"
