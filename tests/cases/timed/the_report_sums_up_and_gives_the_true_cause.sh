#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=60 GPUFAST_EXIT=auto GPUFAST_REPORT=reports
shimmed LOGNAME=ada static set:0 sleep:200 launch
shimmed LOGNAME=ada static set:0 sleep:200 launch
shimmed SLURM_JOB_ID=9 LOGNAME=bo stripped set:0 launch
shimmed SIM_CONTEXT_MS=1 shared launch sleep:1500

run gpufast report reports
has out "4 GPU processes ran for " $'  shared\n    its runs are long'
has out $'Slurm would wait for the helper\n      try: run the sweep or the job script under gpufast batch'
has out $'the program is stripped; GPUFAST_CARDS starts its contexts early\n      try: set GPUFAST_LEVEL=fast'
sed -n '/Gained little/,$p' out >little
lacks little static
run gpufast report --by user reports --json
json out '.rows[0] | .name == "ada" and .processes == 2 and .saved_measured_seconds > 0.08'
run gpufast report --by job --csv reports
has out $'\n"9",1,0,'
