/*
 * Makes one report of the nodes' parts, through the file system alone. Each node keeps a marker in
 * REPORT.JOB.parts/running while it runs, and swaps it for its part; whoever empties that merges.
 */
#pragma once

#include "base/file.h"
#include "report/json.h"

struct publication {
    struct path report; /* empty if none is wanted */
    bool may_replace;   /* if the user named the file, or a snapshot has claimed it */
    struct path parts;  /* empty if this node has the whole job */
    int first_rank;
    bool owes_merge;
};

/* `setting` is PCAP_MPI_REPORT, taken relative to `directory`. */
void publication_open(struct publication *publication, const char *setting, const char *directory,
                      const char *job, int first_rank, bool whole_job);

/* Leaves `text`, a part of the run so far: in the marker, or as the report of a whole job. */
void publication_snapshot(struct publication *publication, const char *text);

/* Hands in this node's part. The last node writes the report and prints the summary. */
void publication_submit(struct publication *publication, json_t *part);

/*
 * For after MPI_Finalize. If ranks were missing when the last node finished, they either lack the
 * library or had not even placed their marker; by now the latter have normally handed in.
 */
void publication_close(struct publication *publication);
