#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gives() { cat >saved && run gpufast run --env-file saved -- sh -c 'printf "%s|%s" "$A" "$B"' && is out "$1" && test ! -e ran; }

gives "it's??mine|1" <<'END' # as release 0.1.0's tune wrote it
# From gpufast tune. Source this, and use gpufast run or load the module.
export A='it'\''s??mine'
export B=1
END
gives 'two words|a "b" #c' < <(printf '\xef\xbb\xbfA = two words # why\r\n\r\n  export\tB="a \\"b\\" #c"\r\n')
gives $'$(touch ran)|two\nlines' < <(printf '%s' $'A=$(touch ran) B=\'two\nlines\'')
printf '\xff\xfeA\0=\0x\0' >saved && run gpufast run --env-file saved -- true
status_is 2 && has err "it is UTF-16"
