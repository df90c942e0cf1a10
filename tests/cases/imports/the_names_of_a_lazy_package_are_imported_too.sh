#!/bin/bash
. "$(dirname "$0")/../python.sh"

package models <<<'Model = 1'
package transformers <<<$'def __getattr__(name):\n    if name != "Model": raise AttributeError\n    import models\n    return models.Model'
script <<<'from transformers import Model; print(Model)'
job_is_served
equal "$(imports_of models)" 4 # two runs before there is a template, the template, and stock
