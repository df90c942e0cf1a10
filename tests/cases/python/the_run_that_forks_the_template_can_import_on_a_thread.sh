#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<'END'
import threading
thread = threading.Thread(target=__import__, args=["colorsys"], daemon=True)
thread.start()
thread.join(20)
print("it hangs" if thread.is_alive() else "imported")
END
in_python_batch <<<'for _ in 1 2 3 4; do as_stock job; done; has err "standby: applied"'
