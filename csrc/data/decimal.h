/* Doubles to and from decimal text: correctly rounded, and the same in every locale. */
#ifndef VS_DATA_DECIMAL_H
#define VS_DATA_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double value;
    char mark;      /* '.' or ',', or 0 when the text has neither */
    bool ambiguous; /* as in 1,234, where the mark might set thousands apart */
} vs_decimal;

/* Reads all of `text` as [sign] digits [mark digits] [e [sign] digits], or as Inf, Infinity or NaN
 * in any letter case. False if it is anything else. */
bool vs_read_decimal(const char *text, size_t length, vs_decimal *result);

/* Reads a number whose thousands are set apart by commas, points, spaces or apostrophes, as in
 * 1,249.42 or 1 249,42. Its `mark` is the decimal mark that it has or implies: 1,249 gives '.'. */
bool vs_read_grouped(const char *text, size_t length, vs_decimal *result);

enum { VS_DECIMAL_BYTES = 32 };

/* Writes x with the fewest of 15, 16 or 17 digits that read back as x, less trailing zeros. Returns
 * the length; the text is not terminated. */
size_t vs_write_decimal(double x, char text[VS_DECIMAL_BYTES]);

/* Whether `text` is `word`, in any ASCII letter case. */
bool vs_spells(const char *text, size_t length, const char *word);

#endif
