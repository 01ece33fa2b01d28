/* Tells a slip of the fingers from a different word. */
#pragma once

/* Whether at most two changed, added or dropped letters turn `typed` into `word`, case aside. */
bool spelling_is_close(const char *typed, const char *word);
