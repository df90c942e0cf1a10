#!/bin/bash
. "$(dirname "$0")/../python.sh"

first='print(argparse.ArgumentParser().parse_known_args(), logging.getLogger("own").__class__)'
while IFS='|' read -r patched source; do
    package library <<<"import argparse, builtins, logging, sys; $source"
    script <<<"import argparse, logging; $first; import library"
    job_is_served "replaces $patched, which the script may use first"
done <<'END'
builtins.print|builtins.print = lambda *words, real=print: real("patched", *words)
the class of loggers|logging.setLoggerClass(type("Other", (logging.Logger,), {}))
sys.excepthook|sys.excepthook = print
ArgumentParser.parse_known_args|argparse.ArgumentParser.parse_known_args = lambda self: "patched"
END

# With nothing before it, it is imported ahead, until an edit puts something there.
script <<<"import argparse, logging, library; $first"
FIRST=$first in_python_batch <<'END'
warm_up job
served_as_stock job && has err "imports: applied"
script <<<"import argparse, logging; $FIRST; import library"
as_stock job
END
