#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gives() { ab "${@:2}" && has out "$1" && status_is 0; } # TEXT ARGUMENTS...

gives "exit status: the same" --shell bash -- 'echo {a,b} | grep -q "a b"'
gives "exit status: the same" --shell 'true | true'
gives $'shown\nshown\nshown\nshown\n' --show-output -- echo shown
gives " µs, mean " --time-unit microsecond -- true
gives $'format\n"true \'a""b\'",0.' --variant A=b -n =x --export-csv - -- true 'a"b'
gives ",\"'=x\",first," --variant A=b -n =x --export-csv - -- true
gives "exit status: the same" --input /etc/passwd -- grep -q root
gives "exit status: the same" --input /dev/stdin -- grep -q root </etc/passwd
gives "exit status: the same" --input - -- grep -q root < <(echo root)
gives "stdout: the same" --prepare 'echo echo $1 >bare; chmod +x bare' -- ./bare
