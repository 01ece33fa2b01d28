/* Any bytes as a session with the root keeper. Caps stay in the site's bounds, and come back. */
#include "fuzz/keeper/node.h"

#include "keeper/session.h"
#include "keeper/tenant.h"

#include <unistd.h>

static struct ledger *ledger;

int LLVMFuzzerInitialize(int *, char ***)
{
    struct error error;
    node_create();
    node_put_text("/etc/pcap-mpi.conf", "min_floor = 60\nmax_rate = 1000\n");
    node_put_text("/sys/devices/platform/amd_hsmp/socket0/power", "150000\n");
    REQUIRE(tenant_move_in(sysroot, &(struct tenant){1, getuid(), 2}, &error) == 0);
    REQUIRE((ledger = ledger_create(sysroot)));
    ledger->topology.socket_count = 2;
    for (int s = 0; s < 2; s++) {
        ledger->topology.sockets[s].package = s;
        cpus_add(&ledger->topology.sockets[s].cpus, s);
    }
    return 0;
}

/* A leading byte may mend fields of the request, so that chance gets past the first checks. */
static struct keeper_request take_request(const uint8_t *bytes)
{
    struct keeper_request request;
    memcpy(&request, bytes + 1, sizeof request);
    if (bytes[0] & 1) {
        request.protocol = KEEPER_PROTOCOL;
        request.verb %= KEEPER_VERB_COUNT;
        request.package %= 3;
        request.patience_ms = 0;
        request.backend[sizeof request.backend - 1] = '\0';
    }
    if (bytes[0] & 2) {
        request.floor_share = bytes[1] / 255.0;
        request.watts = bytes[2];
    }
    return request;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const size_t stride = 1 + sizeof(struct keeper_request);
    struct session session = {.sysroot = sysroot,
                              .warden = warden_create(ledger, getpid(), getuid())};
    for (; size >= stride; bytes += stride, size -= stride) {
        struct keeper_request request = take_request(bytes);
        request.patience_ms *= request.patience_ms > KEEPER_MOST_PATIENCE_MS; /* No waiting. */
        const struct keeper_reply reply = session_answer(&session, request);
        for (size_t i = strlen(reply.failure.text); i < sizeof reply.failure.text; i++)
            REQUIRE(reply.failure.text[i] == '\0');
        for (int s = 0; s < 2; s++) {
            REQUIRE(limit_mw(s) >= 120000 && limit_mw(s) <= 200000);
            ledger->accounts[s].paid_until = 0;
        }
    }
    REQUIRE(session_end(&session) == 0 && limit_mw(0) == 200000 && limit_mw(1) == 200000);
    warden_destroy(session.warden);
    return 0;
}
