#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab --breakdown 1 --pinned off -- static pin:64
has calls cuMemHostAlloc
lacks calls cuMemHostRegister
