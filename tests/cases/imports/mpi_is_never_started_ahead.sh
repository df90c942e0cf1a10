#!/bin/bash
. "$(dirname "$0")/../python.sh"

mkdir "$SITE/mpi4py"
echo "open('starts', 'a').write('.')" >"$SITE/mpi4py/MPI.py"
script <<<'from mpi4py import MPI'
job_is_served "starts MPI"
equal "$(<starts)" .....
