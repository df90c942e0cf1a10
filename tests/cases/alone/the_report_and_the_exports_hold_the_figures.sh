#!/bin/bash
. "$(dirname "$0")/../lib.sh"

SIM_INIT_MS=20 SIM_CONTEXT_MS=20 ab --back-to-back 2 --breakdown 1 --export-json a.json --export-markdown a.md -- static set:0 launch
status_is 0
has out "Simulated card 0" median "back to back" "CPU time" "peak RSS" "waiting for contexts" "own timers" "stdout: the same" "95% interval"
lacks out $'\033'
is err ""
json a.json '.complete and .gpu.cards[0].name == "Simulated card 0"'
json a.json '.results | length == 2 and all([.mean, .stddev, .median, .user, .system, .min, .max] | all(type == "number"))'
json a.json '.results | all(.exit_codes == [0, 0] and .min == (.times | min) and .phases.driver_start >= 0.02 and .back_to_back.runs == 2)'
json a.json '.results[1] | .mechanisms.defer.applied and .speedup.low < .speedup.high'
has a.md $'\n| gpufast | '
