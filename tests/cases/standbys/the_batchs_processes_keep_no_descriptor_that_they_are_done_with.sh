#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'END'
sockets_of() { files_of "$1" | sort -u | grep -c ^socket; }
# One to listen at, one to the template, and one for each standby.
server_is_tidy() { [ "$(sockets_of "$(in_batch_named gpufast-batch)")" = $((2 + $(parked))) ]; }
has_no_zombie() { ! pgrep -P "$1" -r Z; }

warm ./job
for _ in 1 2 3; do served ./job && until_true has_parked; done
template=$(in_batch_named gpufast-templat)
until_true has_no_zombie "$template"
until_true server_is_tidy
equal "$(files_of "$template" | cut -d: -f1 | xargs)" "/dev/null /dev/null /dev/null socket"
for pid in $(in_batch_named gpufast-waiter) $(in_batch_named gpufast-standby); do
    until_true eval '[ $(sockets_of $pid) = 2 ]' # to the server, and to each other
done
END
