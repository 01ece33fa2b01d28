#include "base/draft.h"

#include "base/file.h"

#include <stdlib.h>

int draft_open(struct draft *draft, struct error *error)
{
    *draft = (struct draft){};
    draft->out = open_memstream(&draft->text, &draft->size);
    return draft->out ? 0 : error_set(error, "out of memory");
}

int draft_close(struct draft *draft, const char *path, struct error *error)
{
    bool whole = !ferror(draft->out);
    whole &= fclose(draft->out) == 0;
    int result = 0;
    if (path)
        result = whole ? file_replace(path, draft->text, draft->size, error)
                       : error_set(error, "cannot write %s: out of memory", path);
    free(draft->text);
    return result;
}
