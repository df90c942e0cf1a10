#!/bin/bash
. "$(dirname "$0")/../python.sh"

package bar <<<'import os; SIZE = os.get_terminal_size(0)'
script <<<'import bar; print(bar.SIZE)'
cat >sized.py <<'END'
import fcntl, os, struct, subprocess, sys, termios
terminal = os.openpty()[1]
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", int(sys.argv[1]), int(sys.argv[2]), 0, 0))
sys.exit(subprocess.call(sys.argv[3:], stdin=terminal))
END
in_python_batch <<'END'
sized() { "$PYTHON" sized.py "$1" "$2" "$PYTHON" job.py; }
warm_up sized 24 80
served_as_stock sized 24 80
for size in "50 80" "24 132"; do
    as_stock sized $size
    has err python_surroundings
done
END
