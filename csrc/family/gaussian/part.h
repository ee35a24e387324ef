/* The cross products of a few chosen columns, as a vs_gram of their own in which each column goes
 * by its place. Every term must be one column. Memory belongs to the job. */
#ifndef VS_FAMILY_GAUSSIAN_PART_H
#define VS_FAMILY_GAUSSIAN_PART_H

#include "family/gaussian/gram.h"

/* Start it as {.source}. */
typedef struct {
    const vs_gram *source;
    vs_gram gram;
    double *products; /* a row for each place, filled when first needed */
    bool *is_filled;  /* by place */
    size_t room;      /* in places */
} vs_gram_part;

/* `columns` must last as long as the choice. */
vs_status vs_choose_part(vs_gram_part *part, const size_t *columns, size_t count);

/* The products of the column at a place with all those chosen. */
const double *vs_part_products(vs_gram_part *part, size_t place);

#endif
