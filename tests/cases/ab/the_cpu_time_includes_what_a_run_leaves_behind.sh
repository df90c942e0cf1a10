#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program spin <<<'int main(void) { while (clock() < 100000) continue; }'
ab --export-json a.json -- sh -c './spin >/dev/null 2>&1 &'
json a.json 'all(.results[]; .user + .system > 0.05)'
