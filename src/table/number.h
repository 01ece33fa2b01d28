/* Numbers as tables spell them. */
#pragma once

#include "table/record.h"

struct notation {
    char decimal;   /* '.' or ',' */
    char thousands; /* the other one, or 0 where the file gives no ground to expect it */
};

enum cell_kind { CELL_MISSING, CELL_NUMBER, CELL_WORD };

/* Gives the nearest double, or NaN unless the cell is a number. "", NA and the like are missing. */
enum cell_kind number_read(struct cell cell, struct notation notation, double *number);

/* What a cell tells of its file's decimal mark. 1.234 and 1,234 fit either. */
enum mark_evidence { NOT_A_NUMBER, NO_MARK, POINT_MARK, COMMA_MARK, EITHER_MARK };

enum mark_evidence number_evidence(struct cell cell);
