#include "harness/saving.h"

#include "base/draft.h"

void write_json(const json_t *document, FILE *out)
{
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    putc('\n', out);
}

int save_document(const json_t *document, document_writer *write, const char *path,
                  struct error *error)
{
    struct draft draft;
    if (draft_open(&draft, error) < 0)
        return -1;
    write(document, draft.out);
    return draft_close(&draft, path, error);
}
