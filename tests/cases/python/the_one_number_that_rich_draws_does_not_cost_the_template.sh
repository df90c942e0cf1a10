#!/bin/bash
. "$(dirname "$0")/../python.sh"

mkdir "$SITE/rich" && touch "$SITE/rich/__init__.py"
echo 'import random; first_id = random.getrandbits(24)' >"$SITE/rich/style.py"
script <<<'import random, rich.style; print(random.random())'
draws_differ "imports: applied"
lacks err "for itself"
