#include "base/spelling.h"

#include <ctype.h>

static bool within_edits(const char *typed, const char *word, int edits)
{
    while (*typed && tolower((unsigned char)*typed) == tolower((unsigned char)*word))
        typed++, word++;
    if (!*typed && !*word)
        return true;
    return edits > 0 && ((*typed && within_edits(typed + 1, word, edits - 1)) ||
                         (*word && within_edits(typed, word + 1, edits - 1)) ||
                         (*typed && *word && within_edits(typed + 1, word + 1, edits - 1)));
}

bool spelling_is_close(const char *typed, const char *word)
{
    return within_edits(typed, word, 2);
}
