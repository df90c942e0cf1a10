#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<'END'
import logging
log = logging.getLogger("library")
log.info("loaded")
log.debug("in detail")
log.addHandler(logging.StreamHandler())
END
script <<'END'
import io, logging, sys
exec(sys.argv[1] if sys.argv[1:] else "")
import library
library.log.info("at work"); library.log.error("failed")
print(getattr(sys.stderr, "getvalue", str)())
END
in_python_batch <<'END'
warm_up job
served_as_stock job 'logging.basicConfig(level="WARNING")'
served_as_stock job 'sys.stderr = io.StringIO()'
served_as_stock job 'import logging.config; logging.config.dictConfig({"version": 1})'
taken_back "the set-up of logging" job 'logging.basicConfig(level="INFO")'
served_as_stock job
taken_back loggerDict job 'logging.getLogger("library").setLevel("INFO")'
END
