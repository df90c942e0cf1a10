/* The messages between a batch's server, its standbys and the programs that are launched. Both ends
 * are of one build, or else the sizes or the format differ and the launch goes on by itself.
 *
 *   launcher        server         standby
 *                         <- PARKED
 *   ASK ->                ASK ->
 *                         <- READY     it has taken over the launcher's surroundings
 *   <- TAKEN              GO ->        in this order, so a launcher that hears nothing may run the
 * job SIGNAL ->             kill
 *   <- STATUS             waitpid */
#ifndef GPUFAST_COMMON_BATCH_PROTOCOL_H
#define GPUFAST_COMMON_BATCH_PROTOCOL_H

#include "common/base.h"

/* Not a setting: it makes a process a standby, and holds the identity that it must have. */
#define STANDBY_VARIABLE "GPUFAST_STANDBY"

/* A standby keeps the numbers below this free for the launcher's descriptors. */
enum { LOW_DESCRIPTORS = 256, MAX_DESCRIPTORS = 128 };

enum message_kind {
    MESSAGE_ASK = 0x67660100, /* the upper bytes are the format */
    MESSAGE_WANT,             /* a run has ended that a standby could have served */
    MESSAGE_YIELD,  /* a program needs the card's memory; the server hangs up once it has it */
    MESSAGE_MISS,   /* text: why */
    MESSAGE_TAKEN,  /* number: the standby's pid */
    MESSAGE_STATUS, /* number: from waitpid */
    MESSAGE_SIGNAL,
    MESSAGE_PARKED, /* number: the card's size in MiB */
    MESSAGE_UNFIT,  /* text: why; the standby ends */
    MESSAGE_READY,
    MESSAGE_GO
};

struct message {
    enum message_kind kind;
    int number; /* in ASK: whether the launch would wait for a standby that is still starting */
    uint64_t identity;
    int64_t asked_at;
    int pid;
    unsigned umask;
    uint64_t blocked; /* bit n-1 is signal n */
    uint64_t ignored;
    int count;
    unsigned char numbers[MAX_DESCRIPTORS]; /* those that the descriptors have in the launcher */
    char text[512];                         /* in ASK: the name that the program was executed by */
};

/* `descriptors` has room for MAX_DESCRIPTORS, and holds message->count of them; or it is NULL. */
bool message_send(int socket, const struct message *message, const int *descriptors);
bool message_receive(int socket, struct message *message, int *descriptors);

bool message_say(int socket, enum message_kind kind, int number, const char *text);

/* The pid of a peer of this user, or else 0. */
int socket_peer(int socket);

/* A socket to this batch's server, or -1 where there is none. */
int batch_connect(void);

/* Sends one message, and waits until the server has dealt with it. Gives false if there is none. */
bool batch_request(enum message_kind kind, uint64_t identity);

#endif
