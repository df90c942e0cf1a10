#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script first.py <<<'import heavy'
mkdir -p project/tests/unit/card
touch project/tests/{,unit/,unit/card/}__init__.py
printf '%s\n' 'import unittest, heavy' 'class Card(unittest.TestCase):' '    def test(self): print("tested")' \
    >project/tests/unit/card/test_it.py
in_python_batch <<'END'
warm_up "$PYTHON" first.py
cd project
outcome "$PYTHON" -m unittest >/dev/null
has out tested
has err "standby: applied" "imports: applied"
END
