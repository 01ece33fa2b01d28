/* Turns trials into rows to train on (see docs/collecting.md). */
#pragma once

#include "report/trials.h"

struct labelling {
    bool curves;       /* a row for each cap, instead of one for each case */
    double budget;     /* as a share of the time; NaN asks for most instructions a watt */
    double most_drift; /* as a share */
};

/*
 * Sorts the trials, writes CSV, and says on stderr what it has left out. Fails, having written
 * nothing, if no case gets a label.
 */
int labelling_write(const struct labelling *labelling, struct trials *trials, FILE *out,
                    struct error *error);
