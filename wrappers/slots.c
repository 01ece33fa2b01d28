#include "slots.h"

#include <errno.h>
#include <pthread.h>

static struct slot no_slot = {.inside = true};
THREAD_LOCAL struct slot *thread_slot = &no_slot;

static struct seat *_Atomic open_seat;
static pthread_key_t at_thread_exit;

/* The next thread to take the slot carries its counts on. */
static void give_back(void *slot)
{
    if (thread_slot != slot)
        return;
    SLOT_SET(thread_slot->inside, false);
    thread_slot->taken = false;
    thread_slot = &no_slot;
}

void slots_open(struct seat *seat)
{
    if (pthread_key_create(&at_thread_exit, give_back) == 0 &&
        pthread_atfork(nullptr, nullptr, slots_close) == 0)
        open_seat = seat;
}

void slots_close()
{
    open_seat = nullptr;
    thread_slot = &no_slot;
}

struct seat *slots_seat()
{
    return open_seat;
}

static struct slot *take_slot(struct seat *seat)
{
    for (int index = 0; index < SEAT_SLOTS; index++) {
        struct slot *slot = &seat->slots[index];
        if (slot->taken || atomic_exchange(&slot->taken, true))
            continue;
        int used = seat->slots_used;
        while (used <= index && !atomic_compare_exchange_weak(&seat->slots_used, &used, index + 1))
            ;
        int cause = errno;
        pthread_setspecific(at_thread_exit, slot);
        errno = cause;
        return thread_slot = slot;
    }
    return nullptr;
}

struct slot *slots_own()
{
    if (thread_slot != &no_slot)
        return thread_slot;
    struct seat *seat = open_seat;
    return seat ? take_slot(seat) : nullptr;
}
