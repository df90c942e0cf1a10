#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library/__init__ <<<$'def save():\n    import arrow\n    arrow.convert()'
package library/late </dev/null
package arrow <<<$'def convert():\n    import library.late'
script <<<'import library; open("out.parquet", "w").close(); library.save()'
in_python_batch <<<'warm_up job; served_as_stock job; lacks err "took the job back"'
