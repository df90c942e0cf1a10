#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job -Wl,-rpath,'$ORIGIN/plugins' <<<'int main(void) { use_card(0); }'
in_batch <<'S'
export LD_LIBRARY_PATH=$PWD/later:$LD_LIBRARY_PATH
for folder in later plugins plugins/glibc-hwcaps; do
    warm ./job
    mkdir $folder
    missed library_folders ./job
done
S
