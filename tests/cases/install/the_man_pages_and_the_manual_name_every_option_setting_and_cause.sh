#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for page in "$SOURCE"/packaging/*.[17].in; do MANWIDTH=200 man --warnings -l "$page"; done >pages 2>err
is err ""
for name in run batch shell status ab report tune keep doctor; do gpufast $name --help; done >help
grep -Eo -- '--[a-z][a-z-]*|GPUFAST[A-Z_]*' help | sort -u | while read -r word; do
    grep -qw -- "$word" pages || fail "the man pages lack $word"
done
gpufast doctor --json | jq -r '.settings | keys[]' | while read -r name; do has "$SOURCE/docs/settings.md" "\`$name\`"; done
equal "$(grep -o '^CAUSE([^,]*, "[^"]*"' "$SOURCE/common/causes.def" | cut -d'"' -f2 | sort | uniq -d)" ""
