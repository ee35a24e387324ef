/* The first rows of the input as one separator splits them, and the table that they make. */
#ifndef VS_DATA_CSV_SAMPLE_H
#define VS_DATA_CSV_SAMPLE_H

#include "data/csv/stages.h"

/* A row with something in it. Its offsets are into the sample's text. */
typedef struct {
    size_t start;
    size_t end;
    size_t cells;
    size_t filled;
    size_t extent; /* the cells up to the last filled one */
    size_t words;
    size_t numbers; /* years included */
    size_t years;
    size_t bare_words; /* these two leave out the cells in quotes */
    size_t bare_numbers;
    size_t spare_spaces; /* since the first cell, where spaces separate */
    bool is_aligned;     /* some cell follows a run of spaces */
    bool starts_quoted;
    char first_cell[32]; /* cut short, or padded with zeros */
} vs_csv_row;

typedef struct {
    vs_text text;
    char separator;

    /* From vs_csv_split_sample. */
    vs_csv_row rows[VS_CSV_SAMPLE_ROWS + 1]; /* the one after the last is being split */
    size_t count;
    size_t offset; /* how far the text has been split */

    /* From vs_csv_find_table. */
    size_t width;  /* the usual number of cells */
    size_t extent; /* the largest among the rows of that width */
    size_t header; /* the table's first row; those above it are titles */
    long score;    /* above 0 if there is a table of several columns; more is likelier */
} vs_csv_sample;

/* sample.c. `cell` is scratch space of vs_csv_cell_room bytes. */
vs_status vs_csv_split_sample(const vs_csv_reader *reader, vs_csv_sample *sample, char *cell);

/* titles.c */

void vs_csv_find_table(vs_csv_sample *sample, bool may_have_titles);

/* Whether a row differs from those below it as names differ from values. */
bool vs_csv_reads_as_names(const vs_csv_sample *sample, size_t i);

bool vs_csv_has_numbers_from(const vs_csv_sample *sample, size_t first);

/* The first row above the header that is no title after all, or NULL. */
const vs_csv_row *vs_csv_data_above_header(const vs_csv_sample *sample);

#endif
