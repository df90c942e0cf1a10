#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package heavier </dev/null
mkdir lab
echo 'from .model import Net' >lab/__init__.py
cat >lab/model.py <<'END'
import logging, os
from dataclasses import dataclass
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    import absent
try:
    import absent
except ImportError:
    absent = None
log = logging.getLogger(__name__)
DATA = os.environ.get("DATA", os.path.join(os.path.dirname(__file__), "data"))

@dataclass
class Net:
    width: int = 1

import heavy
END
script <<'END'
"""Trains."""
import argparse, sys

def boolean(word):
    return word.lower() in ("yes", "1")

def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", type=boolean)
    return parser.parse_args()

def main():
    options = parse()
    from lab import Net
    import heavier, gpu
    print(gpu.use_card(), options, Net(), "first")

if __name__ == "__main__":
    sys.exit(main())
END
in_python_batch <<'END'
warm_up job
before=$(cat imports-of-*)
sed -i s/first/second/ job.py
sed -i 's/= 1/= 2/' lab/model.py
DATA=elsewhere outcome job --quick yes >/dev/null
has out "Namespace(quick=True) Net(width=2) second"
equal "$(cat imports-of-*)" "$before"
END
