/* Reads CSV into columns, in four stages that share this state:
 *
 *   layout.c  finds the separator and the header in the first lines;
 *   scan.c    checks the encoding, and cuts the rest into pieces that end where a row does;
 *   parse.c   has libcsv split the pieces, on all threads, straight into the final columns;
 *   settle.c  decides the decimal mark and the kind of each column.
 *
 * The file is never held in memory. The caller fills the first part of a zeroed reader and calls
 * vs_csv_open, gives each column its storage, then calls vs_csv_read. */
#ifndef VS_DATA_CSV_READER_H
#define VS_DATA_CSV_READER_H

#include "data/dictionary.h"

enum { VS_CSV_MAX_COLUMNS = 100000, VS_CSV_MAX_CELL = 1000000 };

typedef enum {
    VS_CSV_NUMBERS,
    VS_CSV_TEXT,
    VS_CSV_STRAYS /* numbers, but for some cells */
} vs_csv_kind;

typedef struct {
    double *values;   /* room for `capacity` rows */
    vs_csv_kind kind; /* the caller may set VS_CSV_TEXT, to keep numbers as they are spelt */
    atomic_bool has_text;
} vs_csv_column;

typedef struct {
    vs_job *job;
    const char *name; /* for messages */
    const char *text; /* the whole input, or NULL to read `descriptor` */
    int descriptor;
    size_t size;
    char separator, decimal; /* 0 to have them found */
    bool na_is_missing;
    const vs_text *missing; /* further cells that mean a missing value */
    size_t missing_count;

    /* From vs_csv_open. */
    vs_text *headings;
    vs_csv_column *columns;
    size_t width, capacity, header_line;

    /* From vs_csv_read. */
    size_t rows;
    uint32_t *lines; /* where each row starts */

    struct vs_csv_piece *pieces;
    size_t piece_count;
    vs_dictionary texts;
    size_t *codes, *used; /* scratch by text; the codes are 0 between uses */
} vs_csv_reader;

vs_status vs_csv_open(vs_csv_reader *reader);
vs_status vs_csv_read(vs_csv_reader *reader);

/* Needed once for each column that is not VS_CSV_NUMBERS. Leaves NaN in its values where a cell is
 * text, then writes to `codes`, which may be the values, the number of that text among `levels`,
 * and NaN elsewhere. The levels are in byte order. */
vs_status vs_csv_encode(vs_csv_reader *reader, size_t column, double *codes, vs_text **levels,
                        size_t *count);

#endif
