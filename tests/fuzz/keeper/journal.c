/* Any bytes as a journal and as the prolog's record. A refused journal stays, and sets no cap. */
#include "fuzz/keeper/node.h"

#include "keeper/journal.h"
#include "keeper/lease.h"
#include "keeper/state.h"
#include "keeper/tenant.h"

int LLVMFuzzerInitialize(int *, char ***)
{
    node_create();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct journal journal;
    struct tenant tenant;
    double found_w;
    node_put(STATE_DIRECTORY "/tenant", bytes, size);
    REQUIRE(tenant_find(sysroot, &tenant));

    node_put_text(limit_name(0).text, "150000\n");
    node_put(STATE_DIRECTORY "/socket-0.json", bytes, size);
    const bool readable = journal_load(&journal, journal_path(sysroot, 0).text, &error) == 0;
    const enum restoration outcome = lease_recover(sysroot, 0, &found_w, &error);
    REQUIRE(readable || outcome == RESTORE_FAILED);
    REQUIRE(journal_exists(sysroot, 0) == (outcome == RESTORE_FAILED));
    if (outcome == RESTORE_DONE)
        REQUIRE(limit_mw(0) * 1000 == journal.found.zones[0].limit_uw);
    else if (!readable || outcome != RESTORE_FAILED)
        REQUIRE(limit_mw(0) == 150000);
    return 0;
}
