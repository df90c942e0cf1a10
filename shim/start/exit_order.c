/* The driver shuts down in an exit handler that it registers as it starts, so a program's older
 * handlers find it gone, and newer ones alive. After an early start that must still hold. */
#include "shim/start/early.h"

#include "shim/core/loaded/symbols.h"
#include "shim/core/state/lock.h"

int register_at_exit(void (*handler)(void *), void *argument,
                     void *library) __asm__("__cxa_atexit");

struct handler {
    void (*call)(void *);
    void *argument;
    void *library;
};

static struct {
    struct handler each[256];
    size_t count;
    bool released;
} held;

static int hold(void (*handler)(void *), void *argument, void *library)
{
    lock_take(LOCK_STATE);
    bool holds = !held.released && held.count < COUNT_OF(held.each);
    if (holds)
        held.each[held.count++] = (struct handler){handler, argument, library};
    lock_release(LOCK_STATE);
    return holds ? 0 : register_at_exit(handler, argument, library);
}

static void take_slot(const struct slot *slot)
{
    if (strcmp(slot->name, "__cxa_atexit") == 0)
        slot_write(slot, (void *)hold);
}

void exit_order_hold(const struct object *driver_file)
{
    object_each_slot(driver_file, take_slot);
}

void exit_order_release(void)
{
    lock_take(LOCK_STATE);
    size_t count = held.released ? 0 : held.count;
    held.released = true;
    lock_release(LOCK_STATE);
    for (size_t i = 0; i < count; i++)
        register_at_exit(held.each[i].call, held.each[i].argument, held.each[i].library);
}

void exit_order_reset_in_child(void)
{
    held.released = true;
}
