#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app -Wl,-z,now,-z,relro <<<'int main() { cuInit(0); system("grep /app /proc/$PPID/maps | cut -d\" \" -f2"); }'
same ./app
has out $'r--p\nrw-p\n'
