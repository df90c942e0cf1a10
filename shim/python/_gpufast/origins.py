"""Whether a file belongs to the interpreter, to an installed package or to the user's project."""

import os
import sys

STANDARD = tuple({f"{prefix}/{sys.platlibdir}/python{sys.version_info[0]}"
                  for prefix in (sys.base_prefix, sys.base_exec_prefix)})
SITES = ("/site-packages/", "/dist-packages/")


def is_project(folder: str) -> bool:
    places = (os.getcwd(), os.path.abspath(sys.path[0]) if sys.path else "")
    return (any(f"{place}/".startswith(folder) for place in places) or folder.endswith("/src/")
            or any(os.path.exists(folder + mark) for mark in (".git", "pyproject.toml", "setup.py")))


# Where pip install --target and a cluster's modules put packages.
EXTRA = tuple(folder for entry in os.environ.get("PYTHONPATH", "").split(":")
              if not is_project(folder := os.path.join(os.path.abspath(entry), "")))


def is_standard(path: str) -> bool:
    return path.startswith("<frozen ") or (path.startswith(STANDARD) and not any(site in path for site in SITES))


def is_own(path: str) -> bool:
    return not (path.startswith(("<frozen ", *STANDARD, *EXTRA)) or any(site in path for site in SITES))
