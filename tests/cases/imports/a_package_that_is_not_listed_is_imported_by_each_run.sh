#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package stranger <<<'import time; time.sleep(0.02); open("imports", "a").write(".")'
script <<<'import heavy, stranger'
in_python_batch <<<'warm_up job; served job; has err "stranger 0.0" "(not in the table)"'
is imports ..
