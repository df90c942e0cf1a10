#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gpufast completions zsh >_gpufast
cat >typing <<'END'
zmodload zsh/zpty
zpty z zsh -f
zpty -w z "fpath+=($PWD); autoload compinit; compinit -uD; gpufast() { print -r -- got:\$@ }"
zpty -w z $'gpufast bat\t--lev\tma\t'
zpty -w z exit
zpty -r z
END
run zsh -f typing
has out "got:batch --level=max"
