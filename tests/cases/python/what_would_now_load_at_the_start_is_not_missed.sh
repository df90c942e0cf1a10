#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy, sys; print(hasattr(sys, "customized"), sys.path)'
export PYTHONUSERBASE=$PWD/user
user_site=$("$PYTHON" -c 'import site; print(site.getusersitepackages())')
USER_SITE=$user_site in_python_batch <<'END'
for change in 'mkdir -p $USER_SITE' 'echo $PWD >$USER_SITE/more.pth' 'package sitecustomize <<<"import sys; sys.customized = 1"'; do
    warm_up job
    served_as_stock job
    eval "$change"
    as_stock job
done
END
