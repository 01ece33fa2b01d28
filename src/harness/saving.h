/* Writes the files of a benchmark, each whole or not at all. */
#pragma once

#include "base/error.h"
#include "report/json.h"

typedef void document_writer(const json_t *document, FILE *out);

/* The writer for JSON itself. */
void write_json(const json_t *document, FILE *out);

int save_document(const json_t *document, document_writer *write, const char *path,
                  struct error *error);
