#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<'END'
class Base: pass
class Plugin(Base): pass
class Plugin(Base): pass
END
script <<<'import gc, library; gc.collect(); print(len(library.Base.__subclasses__()))'
job_is_served
