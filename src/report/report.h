/* A job's report. A node's part is a whole report that happens to hold one node. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "control/outcome.h"
#include "report/json.h"

enum { MAX_REPORT_MIB = 512 };

/* Any file, any JSON file, and whether that is a job's report. */
int report_read_bytes(const char *path, struct bytes *bytes, struct error *error);
json_t *report_read_json(const char *path, struct error *error);
bool report_is_job(const json_t *document);

typedef json_t *report_loader(const char *path, struct error *error);
json_t *report_load(const char *path, struct error *error);

/* Makes one report of a directory's parts and snapshots, reading all but the first with `load`. */
json_t *report_gather(const char *directory, report_loader *load, struct error *error);

/* As it is saved; to be freed with free(). null without memory. */
char *report_text(const json_t *report);
int report_save(const json_t *report, const char *path, struct error *error);

/* Whether `part` holds nodes of the same run that `report` lacks. */
bool report_lacks(const json_t *report, const json_t *part);

/* Adds the nodes of `part`; report_total must follow. */
void report_add(json_t *report, const json_t *part);

/* The saving and slowdown of a job or a node. */
void report_put_outcome(json_t *object, const struct outcome *outcome);
struct outcome report_outcome(const json_t *object);

/* Orders the nodes by rank, and works out the job's figures from theirs. */
void report_total(json_t *report);
