/* Reads CSV into columns, in five stages that share this state:
 *
 *   layout.c  finds the separator and the header in the first lines (sample.c, titles.c);
 *   scan.c    checks the encoding, and cuts the rest into pieces that end where a row does;
 *   parse.c   has libcsv split the pieces, on all threads, straight into the final columns;
 *   settle.c  decides the decimal mark and the kind of each column;
 *   header.c  checks against those columns that the header was not a row of data.
 *
 * The file is never held in memory. The caller fills the first part of a zeroed reader and calls
 * vs_csv_open, gives each column its storage, then calls vs_csv_read. */
#ifndef VS_DATA_CSV_READER_H
#define VS_DATA_CSV_READER_H

#include "data/dictionary.h"

/* The columns are enough for the most terms of a fit, and for others beside them. */
enum { VS_CSV_MAX_COLUMNS = 1100000, VS_CSV_MAX_CELL = 1000000 };

typedef enum {
    VS_CSV_NUMBERS,
    VS_CSV_TEXT,
    VS_CSV_STRAYS /* numbers, but for some cells */
} vs_csv_kind;

typedef enum {
    VS_CSV_LIKELY_HEADER, /* it is an error if the first row looks like data */
    VS_CSV_HEADER,
    VS_CSV_NO_HEADER
} vs_csv_header;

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
    char separator, decimal; /* 0 to have them found; a space separates in runs */
    vs_csv_header header;
    bool skip_is_given; /* so that no titles are looked for */
    size_t skip;
    bool marks_are_gaps;    /* NA, n/a and the like */
    const vs_text *missing; /* further cells that mean a missing value */
    size_t missing_count;

    /* From vs_csv_open. */
    vs_text *headings; /* NULL without a header */
    vs_csv_column *columns;
    size_t width;
    size_t capacity;
    size_t header_line; /* or without a header, the first row's */
    size_t skipped;     /* the last line that was skipped, or 0 */

    /* From vs_csv_read. */
    size_t rows;
    uint32_t *lines; /* where each row starts */

    /* The stages' own. */
    size_t start;            /* the offset past `skip` lines */
    bool quotes_all_text;    /* so that quotes say little about a cell */
    bool labels_are_assumed; /* only because the header is one name short */
    bool decimal_is_sure;    /* so that the other mark in 1,234 sets thousands apart */
    struct vs_csv_piece *pieces;
    size_t piece_count;
    vs_dictionary texts;
    uint8_t *roles;       /* by text, as a vs_csv_cell_kind */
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
