#!/bin/bash
. "$(dirname "$0")/../python.sh"

"$PYTHON" -c 'import numpy' || skip "NumPy is not installed"
for module in random numpy.random; do
    package seeder <<<"import $module; $module.seed(7)"
    script <<<"import seeder, $module; print($module.random())"
    job_is_served "seeds a shared generator"
done
