#!/bin/bash
. "$(dirname "$0")/../python.sh"

package fragile <<<'import os; "gpufast" in open("/proc/self/comm").read() and os._exit(3)'
script <<<'import fragile'
job_is_served "ends the interpreter"
package fragile <<<'assert "gpufast" not in open("/proc/self/comm").read()'
job_is_served "raises AssertionError"
