#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<<'warm ./job; export -p >part; mv part variables; until_true test -e over' &
until_true test -e variables
# shellcheck disable=SC1091
(. ./variables && missed "does not answer" ./job)

if [ "$(id -u)" = 0 ]; then
    # With the folder opened up, only the server's own check stands in the way.
    folder=$(sed -n 's/.*GPUFAST_BATCH="[0-9]*:\(.*\)"/\1/p' variables)
    chmod -R a+rwx "$folder"
    program caller <<'C'
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
int main(int argc, char **argv)
{
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path, argv[1]);
    int server = seteuid(atoi(argv[2])) ? -1 : socket(AF_UNIX, SOCK_SEQPACKET, 0);
    if (connect(server, (void *)&address, sizeof address) == 0)
        puts(poll(&(struct pollfd){server, POLLIN}, 1, 2000) ? "hung up" : "listening");
}
C
    equal "$(./caller "$folder/standbys" 0), $(./caller "$folder/standbys" 65534)" "listening, hung up"
fi
touch over
wait $!
