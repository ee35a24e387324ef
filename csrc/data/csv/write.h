/* Writes columns as CSV that reads back the same, and that a spreadsheet will not run. */
#ifndef VS_DATA_CSV_WRITE_H
#define VS_DATA_CSV_WRITE_H

#include "data/order.h"

/* A cell is the level that its code names, if it has one, and otherwise its number. */
typedef struct {
    vs_text heading;
    vs_matrix numbers, codes; /* vectors; either may have no rows */
    const vs_text *levels;
    size_t level_count;
} vs_csv_output;

/* The job owns the result. */
vs_status vs_csv_write(vs_job *job, const vs_csv_output *columns, size_t width, size_t rows,
                       vs_text *result);

#endif
