#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# A preload makes the server see the same digests in every launch, as if they collided.
job_that 'char name[64]; cuDeviceGetName(name, sizeof name, 0); puts(name)'
cc -w -D_GNU_SOURCE -iquote "$SOURCE" -x c - -o blind.so -shared -fPIC -ldl <<'C'
#include "common/batch/protocol.h"
#include <dlfcn.h>
#include <sys/socket.h>
ssize_t recvmsg(int socket, struct msghdr *packet, int flags)
{
    ssize_t size = ((ssize_t (*)(int, void *, int))dlsym(RTLD_NEXT, "recvmsg"))(socket, packet, flags);
    struct message *message = packet->msg_iov->iov_base;
    if (size == sizeof *message && message->kind == MESSAGE_ASK)
        memset(message->request.digests, 0, sizeof message->request.digests);
    return size;
}
C
LD_PRELOAD=$PWD/blind.so in_batch <<'S'
export SIM_CARDS=2 LD_PRELOAD=$SHIM
CUDA_VISIBLE_DEVICES=0 warm ./job
equal "$(CUDA_VISIBLE_DEVICES=1 missed cuda_variables ./job)" "Simulated card 1"

warm ./job
cp job copy && mv copy job
missed executable ./job
S
