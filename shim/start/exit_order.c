#include "shim/start/exit_order.h"

#include "shim/core/loaded/symbols.h"
#include "shim/core/state/lock.h"

int register_at_exit(void (*handler)(void *), void *argument,
                     void *library) __asm__("__cxa_atexit");

static struct held {
    void (*handler)(void *);
    void *argument;
    void *library;
} held[256];
static size_t held_count;
static bool released;

static int hold(void (*handler)(void *), void *argument, void *library)
{
    lock_take(LOCK_STATE);
    bool holds = !released && held_count < COUNT_OF(held);
    if (holds)
        held[held_count++] = (struct held){handler, argument, library};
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
    size_t count = released ? 0 : held_count;
    released = true;
    lock_release(LOCK_STATE);
    for (size_t i = 0; i < count; i++)
        register_at_exit(held[i].handler, held[i].argument, held[i].library);
}

void exit_order_forget_in_child(void)
{
    released = true;
}
