#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed SECRET=hush PBS_JOBID=7.a PMI_RANK=3 SIM_CARDS=2 SIM_INIT_MS=5 GPUFAST_REPORT=reports \
    static set:1 cd:/ sh:true fork:count launch putenv:A=hush
cat reports/*.jsonl >a.json
equal "$(wc -l <a.json)" 1
lacks a.json hush
json a.json '.format == 1 and .program == "static" and .job == "7.a" and .rank == 3 and .pid > 0 and .driver == 13000 and .host != ""'
json a.json '.phases_us.driver_start >= 5000 and [.cards[].card] == [1]'
json a.json '.mechanisms | .defer.applied and all(.reason != null) and .defer.cause == "deferred" and .pinned.cause == null'
