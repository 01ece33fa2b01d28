/* Reads the usual spellings of a number where they stand, several times faster than strtod. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static inline const char *scan_digits(const char *at, uint64_t *value)
{
#pragma GCC unroll 8
    for (uint64_t digit; (digit = (uint64_t)(unsigned char)*at - '0') < 10; at++)
        *value = *value * 10 + digit;
    return at;
}

/* The double nearest to digits x 10^exponent, or NaN if one operation cannot be sure of it. */
static inline double scan_scale(uint64_t digits, int exponent)
{
    static const double exact_powers[] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    if (abs(exponent) > 22)
        return NAN;
    double power = exact_powers[abs(exponent)];
    if (digits >> DBL_MANT_DIG == 0)
        return exponent <= 0 ? (double)(int64_t)digits / power : (double)(int64_t)digits * power;
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    double above = (double)(wide * (1 + 2 * LDBL_EPSILON));
    return above == (double)(wide * (1 - 2 * LDBL_EPSILON)) ? above : NAN;
}

/* Reads from a string, and returns where it stopped. Gives the nearest double, or else NaN. */
static inline const char *scan_number(const char *text, char decimal, double *number)
{
    enum { EXACT_DIGITS = 19 };
    bool negative = *text == '-';
    uint64_t digits = 0;
    const char *at = scan_digits(text + negative, &digits);
    int count = (int)(at - text) - negative, exponent = 0;
    if (*at == decimal) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        exponent = (int)(fraction - at);
        count -= exponent;
    }
    if ((*at | ' ') == 'e' && (at[1] == '-' || at[1] == '+')) {
        uint64_t power = 0;
        const char *end = scan_digits(at + 2, &power);
        if (end == at + 4) {
            exponent += at[1] == '-' ? -(int)power : (int)power;
            at = end;
        }
    }
    static const double signs[] = {1, -1};
    *number = count && count <= EXACT_DIGITS ? signs[negative] * scan_scale(digits, exponent) : NAN;
    return at;
}
