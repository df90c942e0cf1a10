#include "common/batch/protocol.h"

#include "common/batch/batch.h"
#include "common/system/processes.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union rights {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(MAX_DESCRIPTORS * sizeof(int))];
};

bool packet_send(int socket, const void *bytes, size_t size, const int *descriptors, size_t count)
{
    size_t length = count * sizeof(int);
    union rights rights = {.bytes = {0}};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(length), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    if (length)
        memcpy(rights.bytes + CMSG_LEN(0), descriptors, length);
    struct msghdr packet = {.msg_iov = &(struct iovec){(void *)bytes, size},
                            .msg_iovlen = 1,
                            .msg_control = length ? &rights : NULL,
                            .msg_controllen = length ? CMSG_SPACE(length) : 0};
    return sendmsg(socket, &packet, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

size_t packet_receive(int socket, void *bytes, size_t size, int *descriptors, size_t *count)
{
    union rights rights = {.bytes = {0}};
    struct msghdr packet = {.msg_iov = &(struct iovec){bytes, size},
                            .msg_iovlen = 1,
                            .msg_control = *count ? &rights : NULL,
                            .msg_controllen = *count ? CMSG_LEN(*count * sizeof(int)) : 0};
    /* A peer that ended with a message unread gives ECONNRESET once, ahead of what it had sent. */
    ssize_t length = 0;
    while ((length = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC | MSG_DONTWAIT)) < 0 &&
           errno == ECONNRESET)
        continue;
    *count = length > 0 && packet.msg_controllen
                 ? (rights.header.cmsg_len - CMSG_LEN(0)) / sizeof(int)
                 : 0;
    if (*count)
        memcpy(descriptors, rights.bytes + CMSG_LEN(0), *count * sizeof(int));
    if (length > 0 && !(packet.msg_flags & MSG_TRUNC))
        return (size_t)length;
    while (*count)
        close(descriptors[--*count]);
    return 0;
}

bool message_send(int socket, const struct message *message, int descriptor)
{
    return packet_send(socket, message, sizeof *message, &descriptor, descriptor >= 0);
}

bool message_receive(int socket, struct message *message, int *descriptor)
{
    int received = -1;
    size_t count = descriptor != NULL;
    bool whole =
        packet_receive(socket, message, sizeof *message, &received, &count) == sizeof *message;
    if (descriptor)
        *descriptor = received;
    return whole;
}

bool message_say(int socket, enum message_kind kind)
{
    return message_send(socket, &(struct message){.kind = kind}, -1);
}

struct reason reason_of(enum cause cause, const char *detail)
{
    struct reason reason = {.cause = cause};
    snprintf(reason.detail, sizeof reason.detail, "%s", detail ? detail : "");
    return reason;
}

bool socket_await(int socket, int milliseconds)
{
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){socket, POLLIN, 0}, 1, milliseconds)) > 0;
}

bool message_await(int socket, int milliseconds, struct message *message, int *descriptor)
{
    return socket_await(socket, milliseconds) && message_receive(socket, message, descriptor);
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
    if (!batch_path(BATCH_SOCKET, address.sun_path))
        return -1;
    int server = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (TEMP_FAILURE_RETRY(connect(server, (struct sockaddr *)&address, sizeof address)) == 0 &&
        socket_peer(server))
        return server;
    close(server);
    return -1;
}

bool batch_await(int socket, int milliseconds)
{
    enum { STEP_MS = 20 };
    for (; !socket_await(socket, MIN(milliseconds, STEP_MS)); milliseconds -= STEP_MS)
        if (milliseconds <= STEP_MS || process_is_stopped(socket_peer(socket)))
            return false;
    return true;
}

bool batch_request(struct message *message, int milliseconds)
{
    int server = batch_connect();
    bool answered = server >= 0 && message_send(server, message, -1) &&
                    batch_await(server, milliseconds) && message_receive(server, message, NULL);
    if (server >= 0)
        close(server);
    return answered;
}

const char *equal_attribute_name(int attribute)
{
#define QUOTED(name) #name,
    static const char NAMES[][24] = {EQUAL_ATTRIBUTES(QUOTED)};
    return attribute >= 0 && attribute < EQUAL_COUNT ? NAMES[attribute] : "";
}
