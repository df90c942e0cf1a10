#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed GONE=1 SIM_HOLD=1 static set:0 under-way:1 putenv:NEW=2 putenv:GONE 'sh:echo $NEW-$GONE-' let-go
has out $'2--\n'
