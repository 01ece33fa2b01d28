/* Prints scores as a Markdown table whose columns line up in a terminal too. */
#pragma once

#include "replay/contest.h"

/* `width` is that of the longest name. */
void scoreboard_print_head(FILE *out, int width, const struct rules *rules);
void scoreboard_print_row(FILE *out, int width, const struct rules *rules, const char *name,
                          const char *budget, const struct score *score);
void scoreboard_print_key(FILE *out, const struct rules *rules);
