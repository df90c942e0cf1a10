#include "common/batch/protocol.h"

#include "common/batch/batch.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
};

bool message_send(int socket, const struct message *message, const int *descriptors)
{
    size_t size = descriptors ? (size_t)message->count * sizeof(int) : 0;
    union rights rights = {.bytes = {0}};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    if (size)
        memcpy(rights.bytes + CMSG_LEN(0), descriptors, size);
    struct msghdr packet = {.msg_iov = &(struct iovec){(void *)message, sizeof *message},
                            .msg_iovlen = 1,
                            .msg_control = size ? &rights : NULL,
                            .msg_controllen = size ? CMSG_SPACE(size) : 0};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) == sizeof *message;
}

bool message_receive(int socket, struct message *message, int *descriptors)
{
    union rights rights = {.bytes = {0}};
    struct msghdr packet = {.msg_iov = &(struct iovec){message, sizeof *message},
                            .msg_iovlen = 1,
                            .msg_control = descriptors ? &rights : NULL,
                            .msg_controllen = descriptors ? sizeof rights : 0};
    /* A peer that ended with a message unread gives ECONNRESET once, ahead of what it had sent. */
    ssize_t size = 0;
    while ((size = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC)) < 0 &&
           (errno == EINTR || errno == ECONNRESET))
        continue;
    size_t count = size > 0 && packet.msg_controllen
                       ? (rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int)
                       : 0;
    if (count && descriptors)
        memcpy(descriptors, rights.bytes + CMSG_LEN(0), count * sizeof(int));
    message->text[sizeof message->text - 1] = '\0';
    if (size == sizeof *message && !(packet.msg_flags & (MSG_TRUNC | MSG_CTRUNC)) &&
        (size_t)message->count == count)
        return true;
    while (count && descriptors)
        close(descriptors[--count]);
    return false;
}

bool message_say(int socket, enum message_kind kind, int number, const char *text)
{
    struct message message = {.kind = kind, .number = number};
    snprintf(message.text, sizeof message.text, "%s", text ? text : "");
    return message_send(socket, &message, NULL);
}

int socket_peer(int socket)
{
    struct ucred peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
                   peer.uid == geteuid()
               ? peer.pid
               : 0;
}

int batch_connect(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!batch_path(BATCH_SOCKET, address.sun_path) || access(address.sun_path, F_OK) != 0)
        return -1;
    int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (TEMP_FAILURE_RETRY(connect(server, (struct sockaddr *)&address, sizeof address)) == 0 &&
        socket_peer(server))
        return server;
    close(server);
    return -1;
}

bool batch_request(enum message_kind kind, uint64_t identity)
{
    enum { PATIENCE_MS = 10000 };
    int server = batch_connect();
    bool sent = server >= 0 &&
                message_send(server, &(struct message){.kind = kind, .identity = identity}, NULL);
    if (sent)
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){server, POLLIN, 0}, 1, PATIENCE_MS));
    close(server);
    return sent;
}
