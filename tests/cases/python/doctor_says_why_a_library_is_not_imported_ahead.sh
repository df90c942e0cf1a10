#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'print("hello")'
script <<<'import library'
job_imports_itself "library prints"
run gpufast doctor job.py
has out "library prints"
