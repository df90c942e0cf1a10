#!/bin/bash
. "$(dirname "$0")/../python.sh"

export TMPDIR=$PWD/temporary
mkdir "$TMPDIR"
package wandb <<<'import tempfile; FOLDER = tempfile.TemporaryDirectory()'
script <<<'import os, wandb; assert os.path.isdir(wandb.FOLDER.name); print(wandb.FOLDER.name)'
draws_differ "makes a temporary file or folder, so each standby imports for itself"
equal "$(ls "$TMPDIR")" ""
