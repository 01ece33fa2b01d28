#include "harness/saving.h"

#include "base/file.h"

#include <stdlib.h>

void write_json(const json_t *document, FILE *out)
{
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(7));
    putc('\n', out);
}

int save_document(const json_t *document, document_writer *write, const char *path,
                  struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write(document, out);
    const int result = out && fclose(out) == 0 ? file_replace(path, text, size, error)
                                               : error_errno(error, "cannot write %s", path);
    free(text);
    return result;
}
