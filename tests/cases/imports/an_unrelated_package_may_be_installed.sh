#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<'END'
import importlib.metadata, importlib.util
FOUND = (bool(importlib.util.find_spec("extra")),
         [each.name for each in importlib.metadata.distributions() if any(p.group == "plugins" for p in each.entry_points)])
END
script <<<'import library; print(library.FOUND)'
in_python_batch <<'END'
install() { package "$1" </dev/null && mkdir "$SITE/$1-1.dist-info" && echo "Name: $1" >"$SITE/$1-1.dist-info/METADATA"; }
warm_up job
install unrelated
served_as_stock job
install extra
as_stock job && until_true is_idle
served_as_stock job
install plugin && printf '[plugins]\nit = plugin\n' >"$SITE/plugin-1.dist-info/entry_points.txt"
as_stock job
has out plugin
END
