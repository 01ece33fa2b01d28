/* The numbers that a model learns from, chosen from a table. */
#pragma once

#include "model/model.h"
#include "table/table.h"

#include <stddef.h>
#include <stdint.h>

/* Any of these may be null. */
struct selection {
    const char *target;
    const char *features; /* names with commas between; else every number column that is no label */
    const struct model_info *model; /* whose features to take instead */
    const char *group;        /* a column that tells the applications apart, and so is no feature */
    const char *cpu, *origin; /* for a table that has no such columns */
};

/* Its names belong to the table. */
struct dataset {
    struct model_info info; /* but for the kind */
    int rows;
    float *features; /* row after row, all finite */
    float *targets;  /* zeros if no target was selected */
    int *table_rows; /* where each row came from */
};

/* Leaves out rows with an empty cell, and says on stderr what it has left out. */
struct dataset *dataset_create(struct table *table, const struct selection *selection,
                               struct error *error);

/* Keeps every row, for the model's features and no target. An empty cell becomes NaN. */
struct dataset *dataset_for_model(const struct table *table, const struct model *model,
                                  struct error *error);

struct dataset *dataset_subset(const struct dataset *whole, const int *rows, int count,
                               struct error *error);

void dataset_destroy(struct dataset *dataset);

static inline const float *dataset_row(const struct dataset *dataset, int row)
{
    return dataset->features + (size_t)row * dataset->info.feature_count;
}

/* The first feature that is missing from a row, or -1. */
int dataset_gap(const struct dataset *dataset, int row);

/* The mean absolute error of a model with the same features. */
double dataset_error(const struct dataset *dataset, const struct model *model);

/* A checksum of the numbers. */
uint32_t dataset_fingerprint(const struct dataset *dataset);
