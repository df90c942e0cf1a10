#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<'END'
import sys
OUT, flush = sys.stdout, sys.stdout.flush
def show(file=sys.stdout): print("shown", file=file)
END
package heavy <<<'import sys; show = (lambda file: lambda: print("shown", file=file))(sys.stdout)'
script <<'END'
import io, sys
if sys.argv[2:]: sys.stdout = io.StringIO()
module = __import__(sys.argv[1])
import library
module.show(); print("printed", sys.stdout.seekable() and sys.stdout.tell(), file=library.OUT); library.flush()
print(sys.__stdout__.line_buffering, getattr(sys.stdout, "getvalue", str)(), file=sys.__stdout__)
END
in_python_batch <<'END'
piped() { job library | cat; }
appended() { echo before; job library; }
warm_up job library
for way in piped appended "job library replaced"; do served_as_stock $way; done
warm_up job heavy
taken_back "sys.stdout differs" job heavy replaced
END
