"""A standby, from its fork until it has a launch's job."""

import os
import sys

from . import host, renewals, run, variables  # noqa: F401  (a run must not have to compile it)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .template import Template


class Standby:
    current: "Standby"

    def __init__(self, template: Template, launch: dict[bytes, bytes], is_kernel: bool) -> None:
        self.template, self.launch, self.is_kernel = template, launch, is_kernel
        # Py_BytesMain is about to set some of these again, as they were before `site` ran.
        self.attributes = dict(vars(sys))
        self.path = sys.path[:]

    @staticmethod
    def stand_by(template: Template) -> None:
        renewals.renew_older_modules()
        if template.shelf:
            template.shelf.places.take_writes(True)  # those of os.register_at_fork's handlers
        host.park()
        while True:
            entries, is_kernel = host.await_job()
            launch = variables.table_of(entries)
            if name := template.start.changed_variable(launch):
                host.refuse_job("variable-read", name)
            elif path := template.start.changed_file():
                host.refuse_job("stale", os.fsencode(path))
            else:
                Standby.current = Standby(template, launch, is_kernel)
                return
