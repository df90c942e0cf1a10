#!/bin/bash
. "$(dirname "$0")/../lib.sh"

emulated "" prober
stock=$(<out)
emulated shim prober
has out $'neighbour 111\n'
is out "$stock"
