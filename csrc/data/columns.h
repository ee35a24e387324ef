/* Work on the columns of frames and designs. NaN is a missing value. A categorical column holds
 * codes: the numbers of its levels, from 1. Inputs may have any steps, and results are packed. */
#ifndef VS_DATA_COLUMNS_H
#define VS_DATA_COLUMNS_H

#include "base/job.h"
#include "math/matrix.h"

typedef enum {
    VS_MISSING,
    VS_PRESENT,
    VS_INFINITE,
    VS_NOT_FINITE,
    VS_NEGATIVE,
    VS_ZERO,
    VS_FRACTIONAL
} vs_value_kind;

/* The first row that holds a value of the kind, or vector.rows. */
vs_status vs_find_value(vs_job *job, vs_matrix vector, vs_value_kind kind, size_t *row);

/* Whether one pass over a host's row-major block shows that it holds no value of the kind. Going
 * through it column by column would read all its memory for each. */
vs_status vs_rule_out_value(vs_job *job, vs_matrix block, vs_value_kind kind, bool *ruled_out);

/* Sets marks[i] for each row that holds a value of the kind. */
vs_status vs_mark_rows(vs_job *job, vs_matrix vector, vs_value_kind kind, bool *marks);

/* Copies the rows that `numbers` names, from 1. NaN, or no such row, gives missing values. With a
 * table of new codes as `from` and old codes as `numbers`, this recodes a column. */
vs_status vs_take_rows(vs_job *job, vs_matrix from, vs_matrix numbers, double *result);

/* Adds to counts[code - 1] for each code from 1 to `levels`. */
vs_status vs_tally(vs_job *job, vs_matrix codes, size_t levels, double *counts);

/* Codes for the numbers of a vector. The job owns `distinct`, which is in rising order. */
vs_status vs_factorise(vs_job *job, vs_matrix vector, double *codes, vs_matrix *distinct);

vs_status vs_map(vs_job *job, double (*function)(double), vs_matrix vector, double *result);

/* result[i] = a[i]^b[i], and missing when either is. */
vs_status vs_power(vs_job *job, vs_matrix a, vs_matrix b, double *result);

typedef enum { VS_BELOW, VS_AT_MOST, VS_EQUAL } vs_comparison;

/* result[i] is 1 if a[i] compares so with b[i], 0 if not, and missing when either is. */
vs_status vs_compare(vs_job *job, vs_comparison comparison, vs_matrix a, vs_matrix b,
                     double *result);

/* Multiplies `product` by the vector itself when level is 0, or else by the indicator of that
 * code. A missing value stays missing. */
vs_status vs_multiply_column(vs_job *job, vs_matrix vector, double level, double *product);

#endif
