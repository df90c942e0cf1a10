#!/bin/bash
. "$(dirname "$0")/../lib.sh"

refused() { run gpufast "${@:2}" && status_is 2 && has err "$1"; } # TEXT ARGUMENTS...

refused Usage:
refused "no such subcommand: fly" fly
refused "no command given" run
refused "takes auto, handoff, reset or driver, not 'soon'" run --exit soon true
refused "--wings is not an option" run --wings true
refused "--log needs a value" run --log
refused "from 2 to 100000" ab -r 1 true
refused "from 2 to 100000" ab -r 99999999999999999999 true
refused "--timeout takes a time" ab --timeout soon true
refused NAME=VALUE ab --variant fast true
refused NAME=VALUE ab --variant 'A=$(touch x)' true
refused "no such setting: GPUFAST_EXTI" ab --variant GPUFAST_EXTI=reset true
refused "--ignore '('" ab --ignore '(' true
refused "No such file" ab --input absent true
refused "cannot write absent/a.json" ab --export-json absent/a.json true
refused "one program" doctor one two
refused "program, user, job, host or day" report --by week .
refused "takes no arguments" status now
