/* The calls that include/pcap_mpi.h looks up. */
#include "slots.h"

EXPORTED void pcap_mpi_progress()
{
    struct slot *slot = slots_own();
    if (slot) {
        SLOT_SET(slot->marks, SLOT_GET(slot->marks) + 1);
        SLOT_SET(slot->marked_at, ticks_now());
    }
}

static void set_paused(bool paused)
{
    struct seat *seat = slots_seat();
    if (seat)
        seat->paused = paused;
}

EXPORTED void pcap_mpi_pause()
{
    set_paused(true);
}

EXPORTED void pcap_mpi_resume()
{
    set_paused(false);
}
