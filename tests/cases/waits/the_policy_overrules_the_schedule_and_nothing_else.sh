#!/bin/bash
# A context's flags read back with bit 3.
. "$(dirname "$0")/../lib.sh"

gives() { shimmed SIM_CARDS=3 GPUFAST_SYNC="$1" "${@:3}" && has out "$2"$'\n' && is err ""; } # POLICY TEXT COMMAND...

gives block "getflags = 12" static set:0 getflags
gives spin "getflags = 25" static set:0 flags:20 getflags
gives yield "getflags = 26" shared set:0 malloc flags:20 getflags
gives block "getflags = 12" static set:0 launch reset launch getflags
gives block "= 1004" static retain:0 count retain:0 release:0 retain:0 state:0
gives block "getflags = 12" stripped flags:1 launch getflags
gives block "getflags = 28" static create:17 getflags
gives block "getflags = 28" static launch context-flags:16 getflags
gives block "create:3 = -1" static create:3
gives block "state:0 = 0" static count state:0
gives block "state:0 = 4" SIM_RUNTIME=11080 shared set:0 flags:1 state:0
gives block "getflags = 28" GPUFAST_EARLY=on static flags:17 launch getflags
gives block,1:spin "getflags = 9" static set:1 getflags
gives block,1:spin "getflags = 12" static set:2 getflags
gives ' 0-1 : Yield' "getflags = 12" static set:2 flags:4 getflags
gives 1:block "getflags = 12" CUDA_VISIBLE_DEVICES=2,0 static set:1 getflags
