/* How a socket fared under one cap. */
#pragma once

/* Measures of progress that spinning cannot raise, from the most trusted down. */
enum progress_kind {
    PROGRESS_MARKS,        /* the program's own, or any other true measure of its work */
    PROGRESS_CALLS,        /* blocking and posting MPI calls */
    PROGRESS_INSTRUCTIONS, /* those outside MPI */
    PROGRESS_KINDS
};

/* Whatever was not measured is NaN. */
struct performance {
    double cap_w;
    double seconds;
    double power_w;
    double instructions_per_s;    /* spinning included */
    double paces[PROGRESS_KINDS]; /* progress a second */
    double drift; /* by what share the uncapped pace around this trial was off its usual value */
};

struct performance performance_missing();
