/* Numbers of up to 19 digits and of everyday size are converted exactly in integers, using
 * 10^e = 5^e 2^e. The rest go to the C library, in a spelling that has no decimal mark. */
#include "data/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 uint128;

enum {
    WORD_DIGITS = 19, /* always fit in 64 bits */
    WORD_POWER = 27,  /* the last power of five that does */
    LONGEST_GROUPED = 64,
    EXACT_POWER = 22,     /* the last power of ten that is a double */
    DECIDING_DIGITS = 768 /* no midpoint of two doubles has more */
};

static const uint64_t FIVES[WORD_POWER + 1] = {1,
                                               5,
                                               25,
                                               125,
                                               625,
                                               3125,
                                               15625,
                                               78125,
                                               390625,
                                               1953125,
                                               9765625,
                                               48828125,
                                               244140625,
                                               1220703125,
                                               6103515625,
                                               30517578125,
                                               152587890625,
                                               762939453125,
                                               3814697265625,
                                               19073486328125,
                                               95367431640625,
                                               476837158203125,
                                               2384185791015625,
                                               11920928955078125,
                                               59604644775390625,
                                               298023223876953125,
                                               1490116119384765625,
                                               7450580596923828125};

static const double TENS[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool vs_spells(const char *text, size_t length, const char *word)
{
    size_t i = 0;
    while (i < length && word[i] && lower_case(text[i]) == lower_case(word[i]))
        i++;
    return i == length && !word[i];
}

static double power_of_two(long exponent)
{
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* digits 10^exponent, for |exponent| <= WORD_POWER. Each branch rounds once. */
static inline double scale_exactly(uint64_t digits, long exponent)
{
    if (digits == 0)
        return 0;
    if (digits >> 53 == 0 && labs(exponent) <= EXACT_POWER)
        return exponent < 0 ? (double)digits / TENS[-exponent] : (double)digits * TENS[exponent];
    if (exponent >= 0)
        return (double)((uint128)digits * FIVES[exponent]) * power_of_two(exponent);
    /* The quotient has 62 or 63 bits, and its last one records whether anything was left over. */
    const uint64_t divisor = FIVES[-exponent];
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    const uint128 dividend = (uint128)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const bool inexact = (uint64_t)dividend != quotient * divisor;
    return (double)(int64_t)(quotient | inexact) * power_of_two(exponent - shift);
}

/* The digits from `text` to `end`, whatever is between them, times 10^exponent. */
static double scale_by_library(const char *text, const char *end, long exponent)
{
    char spelling[DECIDING_DIGITS + 32] = "0";
    size_t count = 1;
    bool inexact = false;
    for (; text < end; text++) {
        if (!is_digit(*text) || (count == 1 && *text == '0'))
            continue;
        if (count <= DECIDING_DIGITS) {
            spelling[count++] = *text;
        } else {
            inexact |= *text != '0';
            exponent++;
        }
    }
    (void)snprintf(spelling + count, sizeof spelling - count, "%de%ld", inexact, exponent - 1);
    return strtod(spelling, NULL);
}

static inline const char *read_digits(const char *text, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; text < end && is_digit(*text); text++)
        sum = sum * 10 + (uint64_t)(*text - '0');
    *digits = sum;
    return text;
}

/* The same, eight digits at a time while it can: neighbours join into pairs, fours, then all. */
static inline const char *read_many_digits(const char *text, const char *end, uint64_t *digits)
{
    const uint64_t each = UINT64_MAX / 255;
    for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && end - text >= 8; text += 8) {
        uint64_t word = 0;
        memcpy(&word, text, sizeof word);
        word ^= each * '0';
        if (((word + each * (0x80 - 10)) | word) & each * 0x80)
            break;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    return read_digits(text, end, digits);
}

static bool read_exponent(const char *text, const char *end, long *exponent)
{
    if (*text != 'e' && *text != 'E')
        return false;
    const bool negative = ++text < end && *text == '-';
    text += text < end && (negative || *text == '+');
    if (text == end)
        return false;
    long size = 0;
    for (; text < end && is_digit(*text); text++)
        size = size < INT32_MAX / 10 ? size * 10 + (*text - '0') : size;
    *exponent += negative ? -size : size;
    return text == end;
}

static bool read_word(const char *text, size_t length, double *value)
{
    const bool infinite = vs_spells(text, length, "inf") || vs_spells(text, length, "infinity");
    *value = infinite ? *value * INFINITY : NAN;
    return infinite || vs_spells(text, length, "nan");
}

/* Whether the `count` digits that start at `text` fit in a word once leading zeros are gone. */
static bool fit_in_word(const char *text, long count)
{
    for (; count > WORD_DIGITS && (*text == '0' || !is_digit(*text)); text++)
        count -= *text == '0';
    return count <= WORD_DIGITS;
}

/* Gives what follows the sign of a text that is not empty. */
static inline const char *read_sign(const char *text, size_t length, bool *negative)
{
    static const char MINUS_SIGN[] = "\xe2\x88\x92"; /* U+2212, as typeset tables have it */
    *negative = *text == '-';
    if (*text == MINUS_SIGN[0] && length > 3 && memcmp(text, MINUS_SIGN, 3) == 0) {
        *negative = true;
        text += 2;
    }
    return text + (*negative | (*text == '+'));
}

bool vs_read_decimal(const char *text, size_t length, vs_decimal *result)
{
    if (length == 0)
        return false;
    const char *end = text + length;
    bool negative = false;
    text = read_sign(text, length, &negative);
    *result = (vs_decimal){.value = 1 - 2 * negative};

    uint64_t digits = 0;
    const char *next = read_digits(text, end, &digits);
    const long whole = next - text;
    long decimals = 0;
    if (next < end && (*next == '.' || *next == ',')) {
        result->mark = *next;
        next = read_many_digits(next + 1, end, &digits);
        decimals = next - text - whole - 1;
        result->ambiguous =
            decimals == 3 && next == end && whole >= 1 && whole <= 3 && *text != '0';
    }
    if (whole + decimals == 0)
        return read_word(text, (size_t)(end - text), &result->value);
    long exponent = -decimals;
    if (next < end && !read_exponent(next, end, &exponent))
        return false;
    result->value *= labs(exponent) <= WORD_POWER && fit_in_word(text, whole + decimals)
                         ? scale_exactly(digits, exponent)
                         : scale_by_library(text, next, exponent);
    return true;
}

/* The bytes in the sign of grouping at `text`, or 0 if there is none. */
static size_t grouping_length(const char *text, const char *end)
{
    /* The last four are the no-break, narrow and thin spaces, and the curly apostrophe. */
    static const char *const SIGNS[] = {
        ",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS && text < end; i++) {
        if (*text != SIGNS[i][0])
            continue;
        const size_t length = strlen(SIGNS[i]);
        if (length <= (size_t)(end - text) && memcmp(text, SIGNS[i], length) == 0)
            return length;
    }
    return 0;
}

static const char *skip_digits(const char *text, const char *end)
{
    while (text < end && is_digit(*text))
        text++;
    return text;
}

/* Gives the end of the groups that start with the sign at `text`, or NULL if one has the wrong
 * size. The last has three digits. So do the others, or with `in_pairs` two, as in India. */
static const char *skip_groups(const char *text, const char *end, bool in_pairs)
{
    const char *sign = text;
    const size_t sign_length = grouping_length(sign, end);
    while (sign_length > 0) {
        const char *group = text + sign_length;
        text = skip_digits(group, end);
        const bool is_last =
            (size_t)(end - text) < sign_length || memcmp(text, sign, sign_length) != 0;
        if (text - group != (in_pairs && !is_last ? 2 : 3))
            return NULL;
        if (is_last)
            return text;
    }
    return NULL;
}

bool vs_read_grouped(const char *text, size_t length, vs_decimal *result)
{
    char plain[LONGEST_GROUPED] = "";
    if (length == 0 || length > sizeof plain)
        return false;
    const char *end = text + length;
    bool negative = false;
    const char *first = read_sign(text, length, &negative);
    const char *sign = skip_digits(first, end);
    if (sign == first || sign == end || sign - first > 3 || *first == '0')
        return false;
    const char *fraction = skip_groups(sign, end, false);
    if (!fraction && *sign == ',' && sign - first <= 2)
        fraction = skip_groups(sign, end, true);
    if (!fraction || (fraction < end && *fraction != '.' && *fraction != ','))
        return false;

    size_t count = 0;
    for (const char *next = text; next < end; next++)
        if (next < first || next >= fraction || is_digit(*next))
            plain[count++] = *next;
    if (!vs_read_decimal(plain, count, result))
        return false;
    if (*sign == ',' || *sign == '.') {
        result->mark = *sign == ',' ? '.' : ',';
        result->ambiguous = end - sign == 4;
    }
    return true;
}

typedef struct {
    uint64_t digits;
    long exponent;
} rounded; /* digits 10^exponent */

/* Positive x to `precision` significant digits. True if that reads back as x. */
static bool round_to(double x, int precision, rounded *result)
{
    const long decimals = precision - 1 - (long)floor(log10(x));
    if (x < 1e14 && decimals <= WORD_POWER) {
        int binary = 0;
        const uint128 product = (uint128)(uint64_t)(frexp(x, &binary) * 0x1p53) * FIVES[decimals];
        const long shift = 53 - binary - decimals;
        const uint128 doubled = shift > 0 ? product >> (shift - 1) : product << (1 - shift);
        *result = (rounded){(uint64_t)((doubled + 1) / 2), -decimals};
        return scale_exactly(result->digits, result->exponent) == x;
    }
    char spelling[2 * VS_DECIMAL_BYTES];
    (void)snprintf(spelling, sizeof spelling, "%.*e", precision - 1, x);
    const char *end = strrchr(spelling, 'e');
    *result = (rounded){0, strtol(end + 1, NULL, 10) - (precision - 1)};
    for (const char *next = spelling; next < end; next++)
        next = read_digits(next, end, &result->digits);
    return scale_by_library(spelling, end, result->exponent) == x;
}

/* Plain notation from 1e-5 up to 1e17, and powers of ten beyond. */
static size_t lay_out(rounded x, char *text)
{
    char digits[VS_DECIMAL_BYTES];
    long count = 0;
    for (; x.digits % 10 == 0; x.digits /= 10)
        x.exponent++;
    for (; x.digits > 0; x.digits /= 10)
        digits[count++] = (char)('0' + x.digits % 10);
    const long leading = x.exponent + count - 1;
    const long power = leading < -5 || leading > 16 ? leading : 0, last = x.exponent - power;
    size_t length = 0;
    for (long place = leading > power ? leading - power : 0; place >= 0 || place >= last; place--) {
        if (place == -1)
            text[length++] = '.';
        text[length++] = (char)(place >= last && place - last < count ? digits[place - last] : '0');
    }
    return power == 0 ? length
                      : length + (size_t)snprintf(text + length, 8, "e%+03d", (int)power % 1000);
}

size_t vs_write_decimal(double x, char text[VS_DECIMAL_BYTES])
{
    const size_t sign = signbit(x) && !isnan(x);
    text[0] = '-';
    if (x == 0 || !isfinite(x))
        return (size_t)(stpcpy(text + sign, x == 0 ? "0" : isnan(x) ? "NaN" : "Inf") - text);
    /* log10 may round up to a whole number just below a power of ten, which costs one digit. */
    rounded nearest = {0};
    for (int precision = 15; !round_to(fabs(x), precision, &nearest) && precision < 18;)
        precision++;
    return sign + lay_out(nearest, text + sign);
}
