/*
 * Trials, the raw material of training, as CSV (see docs/collecting.md). A case is one socket in
 * one state of a program. It has one row for each cap tried, with the features that characterised
 * it.
 */
#pragma once

#include "base/error.h"
#include "control/performance.h"
#include "model/features.h"
#include "table/table.h"
#include "table/writer.h"

/* Where a row came from: the text columns that trials and labelled rows begin with. */
struct provenance {
    const char *application, *host, *cpu;
    bool simulated;
};

struct trial {
    struct provenance from;
    const char *run;       /* names what the row was measured or imported with */
    const char *case_name; /* unique within the application and host */
    double features[FEATURE_COUNT];
    double found_cap_w;
    double planned_caps; /* how many rows the case has when it is whole; NaN if any will do */
    struct performance performance;
};

void provenance_write_header(struct table_writer *writer);
void provenance_write(struct table_writer *writer, const struct provenance *from);

bool trials_have_column(const struct table *table, int column);
void trials_write_header(struct table_writer *writer);
void trials_write(struct table_writer *writer, const struct trial *trial);

/* The rows of several tables, which hold their texts. Start one zeroed. */
struct trials {
    struct trial *rows;
    int count, room;
    struct table **tables;
    int table_count;
};

int trials_add(struct trials *trials, const struct trial *trial, struct error *error);

/* Adds the rows of a file; "-" is standard input. */
int trials_read(struct trials *trials, const char *path, struct error *error);

void trials_free(struct trials *trials);

/*
 * In PCAP_MPI_ROWS each node of a job keeps one file of trials. Under policy collect it also has a
 * mark there until it is done, or else leaves a file with the reason why it has no trials.
 */
#define ROWS_PREFIX "pcap-mpi-"
#define ROWS_TRIALS ".csv"
#define ROWS_RUNNING ".running"
#define ROWS_FAILED ".failed"
