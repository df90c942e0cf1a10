#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package other </dev/null
script <<'END'
import heavy
try:
    import library
except ImportError as error:
    print(error)
import other
END
package library <<<'import time; time.time()'
job_imports_itself "library reads the clock"
lacks err heavy other

package library <<<'import absent'
job_is_served
