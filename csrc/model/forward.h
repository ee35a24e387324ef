/* Forward selection of the columns that explain one other column, from their cross products. */
#ifndef VS_MODEL_FORWARD_H
#define VS_MODEL_FORWARD_H

#include <stddef.h>

#include "base/isa.h"

/* The arrays are by column, and padded with zeros to `stride`. */
typedef struct {
    size_t stride;
    size_t count;   /* of columns chosen */
    double left;    /* the target's sum of squares, once those are projected out */
    double *cross;  /* each column's product with what is left of the target */
    double *pivots; /* each column's own sum of squares, likewise */
    double *rows;   /* for each column chosen, a row of Cholesky's factor */
} vs_forward;

/* The column that would explain most, or SIZE_MAX. Columns that would explain all are passed over,
 * since an exact identity has no gap. */
VS_DECLARE_PER_ISA(size_t, vs_forward_best, (const vs_forward *forward));

/* Chooses a column, whose products with all the columns are in the next row. */
VS_DECLARE_PER_ISA(void, vs_forward_add, (vs_forward * forward, size_t column));

#endif
