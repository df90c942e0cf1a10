#!/bin/bash
. "$(dirname "$0")/../python.sh"

for use in 'sys.argv[1:]' 'sys.argv' 'len(sys.argv)' '" ".join(sys.argv)' 'open("/proc/self/cmdline").read()[-4:]'; do
    package flags <<<"import sys; SEEN = $use"
    script <<<'import flags; print(flags.SEEN)'
    job_is_served "reads sys.argv"
done
package flags <<<'import sys; SEEN = sys.argv[0], "--fast" in sys.argv'
in_python_batch <<<'warm_up job; served_as_stock job --slow; has err "imports: applied"; as_stock job --fast'
