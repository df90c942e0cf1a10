#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import library'
for ageing in pass 'gc.collect()'; do
    package library <<<"import gc; cycle = [open(__file__)]; cycle.append(cycle); $ageing; del cycle"
    job_is_served
done
