#!/bin/bash
. "$(dirname "$0")/../lib.sh"

echo keep >f
touch -d 2020-01-02 f
ab --compare f -- sh -c 'date -r f +%F >>dates'
is f keep
equal "$(uniq dates)" 2020-01-02
