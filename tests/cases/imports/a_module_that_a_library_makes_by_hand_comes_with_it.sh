#!/bin/bash
. "$(dirname "$0")/../python.sh"

# As six.moves is: it has no file, and another module imports it while its maker is still being imported.
package library <<<'import sys; sys.modules["made"] = type(sys)("made"); import made; made.answer = 42; import other'
package other <<<'from made import answer'
script <<<'import sys; print("made" in sys.modules); import library, made, other; print(made is library.made, other.answer)'
job_is_served
