/* Stable sorting that can be cancelled. Each function gives the positions, counted from 0, of the
 * items in order, in memory that the job owns. */
#ifndef VS_DATA_ORDER_H
#define VS_DATA_ORDER_H

#include "base/job.h"
#include "math/matrix.h"

/* Bytes that someone else owns. They are not terminated. */
typedef struct {
    const char *bytes;
    size_t length;
} vs_text;

/* NaN comes last in either direction. */
vs_status vs_order_numbers(vs_job *job, vs_matrix vector, bool descending, size_t **order);

/* In byte order. */
vs_status vs_order_texts(vs_job *job, const vs_text *texts, size_t count, size_t **order);

#endif
