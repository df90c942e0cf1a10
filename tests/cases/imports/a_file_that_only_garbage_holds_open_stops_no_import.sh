#!/bin/bash
. "$(dirname "$0")/../python.sh"

package careless <<<'cycle = [open(__file__)]; cycle.append(cycle); del cycle'
script <<<'import careless'
job_is_served
