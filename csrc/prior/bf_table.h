/* Log Bayes factors by look-up, for any prior of prior/g_prior.h.
 *
 * For each number of columns there is a row of polynomials in the odds r = top / Q - 1, where top
 * is just above 1. Pieces are evenly spaced within each octave of r, so the leading bits of r are
 * an index, and no logarithm is needed. A piece is one cache line. It holds NaN until its octave
 * is first used, and keeps it if it fails its check, in which case Q is integrated directly.
 *
 * Values are within 5e-11, plus their own rounding, and do not depend on the order of look-ups. A
 * table changes as it is used, so each thread needs its own. Its memory belongs to the job. The
 * vector look-up is in prior/bf_lookup.h. */
#ifndef VS_PRIOR_BF_TABLE_H
#define VS_PRIOR_BF_TABLE_H

#include <stdint.h>

#include "prior/g_prior.h"

enum { VS_PIECE_TERMS = 8 };

typedef struct {
    double terms[VS_PIECE_TERMS]; /* of the powers of r less the piece's start */
} vs_piece;

typedef struct {
    double top;
    uintptr_t origin; /* r's piece is at origin + sizeof(vs_piece) * (bits of r >> shift) */
    size_t k;
    vs_piece *pieces; /* NULL until the row is needed */
    bool *built;      /* by octave */
    int first_octave; /* as a biased exponent */
} vs_bf_row;

typedef struct {
    vs_job *job;
    const vs_g_prior *prior;
    int power;      /* as for vs_log_bayes_factors */
    double least_q; /* Q is taken to lie between this and 1 */
    int shift;
    vs_bf_row *rows; /* for k = 0 to max_columns + 1; the last serves every larger k */
} vs_bf_table;

vs_status vs_bf_table_start(vs_job *job, const vs_g_prior *prior, int power, double least_q,
                            vs_bf_table *table);

/* The row for models of k columns, or NULL when the job has failed. */
const vs_bf_row *vs_bf_table_row(vs_bf_table *table, size_t k);

/* Builds the piece for Q in this row of the table, if need be, and gives the value. */
double vs_bf_table_at(vs_bf_table *table, const vs_bf_row *row, double q);

/* For prior/bf_table.c: fills `count` pieces from the Chebyshev series of the value in log r, which
 * spans them. They start at r = start, each `width` wide. Those off by over `tolerance` get NaN. */
VS_DECLARE_PER_ISA(void, vs_fit_pieces,
                   (const double *series, double start, double width, size_t count,
                    double tolerance, vs_piece *pieces));

#endif
