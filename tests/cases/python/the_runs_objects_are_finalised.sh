#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<$'def function(): pass\nkept = []'
script <<'END'
import sys, library
class Loud:
    def __del__(self):
        print("finalised")
def cycle(): pass
exec(sys.argv[1] if sys.argv[1:] else "")
END
in_python_batch <<'END'
warm_up job
for holder in "" "library.kept.append(cycle)"; do
    served_as_stock job "thing = Loud(); $holder"
    has out finalised
    served_as_stock job "file = open('left-open', 'w'); file.write('flushed'); $holder"
    has left-open flushed
done
END
