#!/bin/bash
. "$(dirname "$0")/../lib.sh"

finds() { run gpufast doctor "${@:2}" --json && status_is 0 && json out ".program | $1"; } # FILTER ARGUMENTS...

finds '.runtime == "static" and .mechanisms.defer.applies' static
finds '.runtime == "shared" and .mechanisms.defer.applies' shared
finds '.runtime == "stripped" and (.mechanisms.defer | .cause == "stripped" and (.detail | test("GPUFAST_CARDS")))' stripped
finds '.runtime == "static" and (.mechanisms.defer.applies | not)' odd-prologue
finds '.runtime == "none" and .links_driver' linked
finds '.runtime == "none" and .interpreter != null' ldd
finds '.mechanisms.defer.applies | not' static --defer shared
