#include "table/number.h"

#include "base/common.h"
#include "table/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 400 };

static bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static int prefix_length(const char *at, const char *end, const char *prefix)
{
    int length = (int)strlen(prefix);
    return end - at >= length && memcmp(at, prefix, length) == 0 ? length : 0;
}

/* The length of a thousands separator at `at`, if exactly three digits follow it; else 0. */
static int separator_length(const char *at, const char *end, char thousands)
{
    static const char *const others[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    int length = at < end && thousands && *at == thousands;
    for (int i = 0; !length && i < COUNT_OF(others); i++)
        length = prefix_length(at, end, others[i]);
    int digits = 0;
    while (length && at + length + digits < end && is_digit(at[length + digits]))
        digits++;
    return digits == 3 ? length : 0;
}

/* Spells the cell as C does, and reads that. */
static bool read_respelt(struct cell cell, struct notation notation, double *number)
{
    char plain[MAX_NUMBER_LENGTH + 1], *out = plain;
    const char *at = cell.text, *end = at + cell.length;
    if (cell.length > MAX_NUMBER_LENGTH)
        return false;
    int minus = prefix_length(at, end, "\u2212");
    if (minus || *at == '-' || *at == '+') {
        *out++ = *at == '+' ? '+' : '-';
        at += minus ? minus : 1;
    }
    const char *first = at;
    while (at < end && is_digit(*at))
        *out++ = *at++;
    if (at > first && at - first <= 3 && *first != '0')
        for (int skip; (skip = separator_length(at, end, notation.thousands)); at += skip + 3)
            out = mempcpy(out, at + skip, 3);
    for (; at < end; at++) {
        if (*at != notation.decimal && !is_digit(*at) && !strchr("eE+-", *at))
            return false;
        *out++ = *at == notation.decimal ? '.' : *at;
    }
    *out = '\0';
    if (scan_number(plain, '.', number) == out && !isnan(*number))
        return true;
    char *rest;
    *number = strtod(plain, &rest);
    return rest == out && isfinite(*number);
}

static bool means_missing(struct cell cell)
{
    static const char *const words[] = {"na", "n/a", "#n/a", "nan", "-nan", "null", "none", "-"};
    for (int i = 0; cell.length <= 4 && i < COUNT_OF(words); i++)
        if ((*cell.text | ' ') == *words[i] && (int)strlen(words[i]) == cell.length &&
            strncasecmp(cell.text, words[i], cell.length) == 0)
            return true;
    return false;
}

enum cell_kind number_read(struct cell cell, struct notation notation, double *number)
{
    bool starts_as_word = cell.length && (unsigned char)((*cell.text | ' ') - 'a') < 26;
    if (cell.length && !starts_as_word && read_respelt(cell, notation, number))
        return CELL_NUMBER;
    *number = NAN;
    return !cell.length || means_missing(cell) ? CELL_MISSING : CELL_WORD;
}

enum mark_evidence number_evidence(struct cell cell)
{
    double by_point, by_comma;
    bool point = number_read(cell, (struct notation){'.', ','}, &by_point) == CELL_NUMBER;
    bool comma = number_read(cell, (struct notation){',', '.'}, &by_comma) == CELL_NUMBER;
    if (point && comma)
        return by_point == by_comma ? NO_MARK : EITHER_MARK;
    return point ? POINT_MARK : comma ? COMMA_MARK : NOT_A_NUMBER;
}
