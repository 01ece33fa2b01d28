#include "table/number.h"

#include "base/common.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_LENGTH = 400, EXACT_DIGITS = 19, EXACT_POWERS = 22 };

static const double powers_of_ten[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

static bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline const char *take_digits(const char *at, const char *end, uint64_t *value)
{
    for (; at < end && is_digit(*at); at++)
        *value = *value * 10 + (*at - '0');
    return at;
}

/* digits x 10^exponent, if one operation gives the nearest double for certain. */
static inline bool scale_exactly(uint64_t digits, int exponent, double *number)
{
    if (abs(exponent) > EXACT_POWERS)
        return false;
    double power = powers_of_ten[abs(exponent)];
    if (digits >> DBL_MANT_DIG == 0) {
        *number = exponent < 0 ? (double)(int64_t)digits / power : (double)(int64_t)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *number = (double)(wide * (1 + 2 * LDBL_EPSILON));
    return *number == (double)(wide * (1 - 2 * LDBL_EPSILON));
}

/* The usual spellings, several times faster than strtod. Anything else is left to read_any. */
static inline bool read_usual(struct cell cell, char decimal, double *number)
{
    const char *end = cell.text + cell.length;
    bool negative = *cell.text == '-';
    const char *first = cell.text + negative;
    uint64_t digits = 0;
    const char *at = take_digits(first, end, &digits);
    int count = (int)(at - first), exponent = 0;
    if (at < end && *at == decimal) {
        const char *fraction = at + 1;
        at = take_digits(fraction, end, &digits);
        exponent = (int)(fraction - at);
        count -= exponent;
    }
    if (end - at == 4 && (*at | ' ') == 'e' && (at[1] == '-' || at[1] == '+')) {
        uint64_t power = 0;
        bool down = at[1] == '-';
        at = take_digits(at + 2, end, &power);
        exponent += down ? -(int)power : (int)power;
    }
    if (at != end || count == 0 || count > EXACT_DIGITS || !scale_exactly(digits, exponent, number))
        return false;
    *number = copysign(*number, 0.5 - negative);
    return true;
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
    uint64_t group = 0;
    return length && take_digits(at + length, end, &group) == at + length + 3 ? length : 0;
}

/* Spells the cell as C does, and leaves it to strtod. */
static bool read_any(struct cell cell, struct notation notation, double *number)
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
    if (cell.length && !starts_as_word &&
        (read_usual(cell, notation.decimal, number) || read_any(cell, notation, number)))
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
