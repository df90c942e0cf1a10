#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import time; time.sleep(0.01)'
script <<<'import library'
job_is_served
