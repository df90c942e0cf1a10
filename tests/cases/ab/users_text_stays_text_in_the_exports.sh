#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab --variant 'A="x|y z"' -n '<b>|"' --export-json a.json --export-markdown a.md -- true $'a\n`b`\xff'
json a.json '.results[2] | .arm == "<b>|\"" and .settings == ["A=x|y z"]'
has a.md '| \<b\>\|" |' "'a \\\`b\\\`"
