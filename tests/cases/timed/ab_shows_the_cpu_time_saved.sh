#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab -r 4 --sync block --export-json a.json -- static launch:150000
has out " saved a run, "
json a.json .results[1].cpu_speedup.significant
