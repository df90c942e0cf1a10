#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs zsh
program job <<<'int main(void) { use_card(0); puts("built-first"); }'
program rebuilt <<<'int main(void) { use_card(0); puts("built-again"); }'
cp job first
for shell in "bash --norc" "zsh -f"; do
    cp first job
    SHELL=$(command -v "${shell% *}") "$PYTHON" "$SOURCE/tests/terminal.py" shell gpufast shell --log debug -- "${shell#* }" >screen ||
        fail "$(<screen)"
    test ! -e "$(<folder)"
    equal "$(pgrep -s "$(<session)" -r D,R,S,T || true)" ""
done
