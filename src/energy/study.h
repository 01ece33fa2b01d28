/* The whole of `pcap-mpi energy`: from tables to tested models. */
#pragma once

#include "energy/ranking.h"
#include "energy/validation.h"

struct study {
    struct table *tables[MAX_TRACES];
    struct plan plan;
    struct traces traces;
    struct moments moments[MAX_TRACES];
    struct ranking ranking;
    struct split splits[MAX_TRACES];
    double held_out[MAX_TRACES][FORM_COUNT];
    struct transfer {
        double plain[FORM_COUNT], rescaled[FORM_COUNT];
    } transfers[MAX_TRACES][MAX_TRACES]; /* from, to */
    bool simulated;
    bool judged_held_out; /* else the split judged, as some trace has nothing to leave out */
    enum model_form best;
};

/* There are at most MAX_TRACES paths. */
struct study *study_create(const struct wishes *wishes, char *const *paths, int path_count,
                           struct error *error);
void study_destroy(struct study *study);

/* Fits one form to all rows of the only trace, and writes a model file. */
int study_save(const struct study *study, enum model_form form, const char *path,
               struct error *error);
