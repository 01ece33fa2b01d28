/*
 * A benchmark's directory: plan.json, a record for each finished run, and the results. Every file
 * is replaced whole, so the benchmark can be killed at any moment and resumed.
 */
#pragma once

#include "harness/run.h"

struct ledger {
    const json_t *plan;
    const char *directory; /* absolute */
    struct schedule schedule;
    json_t *records; /* by schedule_index; null for runs still to do */
    int lock;
};

/*
 * Claims the directory, and reads the records there. It refuses one that is in use, holds other
 * files, or has passed runs of another plan. Only the repeats and the timeouts may change.
 */
int ledger_open(struct ledger *ledger, const json_t *plan, const char *directory,
                struct error *error);
void ledger_close(struct ledger *ledger);

/* null if the run is still to do. */
json_t *ledger_record(const struct ledger *ledger, struct slot slot);

/* Takes over `record`. null makes the run one to do again. */
int ledger_keep(struct ledger *ledger, struct slot slot, json_t *record, struct error *error);
