#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'"""What it is for."""
import library; print(library.found)'
while IFS='|' read -r cause source; do
    package library <<<"import __main__, inspect, sys; $source"
    job_is_served "$cause"
done <<'END'
imports: applied|found = __main__.__file__, __main__.__name__, __main__.__spec__
imports: applied|found = inspect.stack()[-1].filename, inspect.stack()[-1].frame.f_globals["__file__"]
imports: applied|found = next(call.filename for call in inspect.stack()[1:] if "importlib" not in call.filename)
uses __main__.__doc__|found = __main__.__doc__
uses __main__.__dict__|found = sorted(vars(__main__))
uses __main__.gift|__main__.gift = 1; found = __main__.gift
END
