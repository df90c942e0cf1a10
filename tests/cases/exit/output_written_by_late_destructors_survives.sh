#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed static set:0 launch finally:sleep:1
has out $'\nsleep:1 = 0\n'
