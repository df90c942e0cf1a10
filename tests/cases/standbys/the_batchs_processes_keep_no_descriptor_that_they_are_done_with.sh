#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
export SIM_INIT_MS=1
in_batch <<'END'
have_sockets() { # NAME COUNT
    [ "$(for pid in $(in_batch_named "$1"); do files_of "$pid" | sort -u | grep -c ^socket; done | sort -u)" = "$2" ]
}
# One to listen at, one to the template, and one for each standby.
server_is_tidy() { have_sockets gpufast-batch $((2 + $(parked))); }
template_is_tidy() {
    template=$(in_batch_named gpufast-templat)
    [ "$(files_of "$template" | cut -d: -f1 | xargs)" = "/dev/null /dev/null /dev/null socket" ] && ! pgrep -P "$template" -r Z
}

warm ./job
for _ in 1 2 3; do served ./job && until_true has_parked; done
until_true template_is_tidy
until_true server_is_tidy
until_true have_sockets gpufast-waiter 2 # to the server, and to each other
until_true have_sockets gpufast-standby 2

# A standby itself refuses this launch, and so has had its socket.
SIM_INIT_MS=2 missed SIM_INIT_MS ./job
until_true have_sockets gpufast-standby 2
END
