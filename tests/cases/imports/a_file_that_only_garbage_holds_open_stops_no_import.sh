#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import careless'
for ageing in pass 'gc.collect()'; do
    package careless <<<"import gc; cycle = [open(__file__)]; cycle.append(cycle); $ageing; del cycle"
    job_is_served
done
