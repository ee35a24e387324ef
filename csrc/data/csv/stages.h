/* What the stages of the CSV reader share (see reader.h). */
#ifndef VS_DATA_CSV_STAGES_H
#define VS_DATA_CSV_STAGES_H

#include <csv.h>
#include <string.h>

#include "data/csv/reader.h"

enum { VS_CSV_BUFFER = 1 << 16, VS_CSV_SAMPLE_ROWS = 64 };

typedef struct {
    size_t seen, clear; /* numbers with this mark, and those where it cannot set thousands apart */
} vs_csv_votes;

typedef struct vs_csv_piece {
    size_t start, end, line;
    size_t first_row, capacity, rows;
    vs_dictionary texts;
    vs_csv_votes point, comma;
    size_t bad_line, bad_width; /* of the first row that could not be read, if any */
    int bad_code;               /* libcsv's error, or CSV_SUCCESS for a row of the wrong width */
} vs_csv_piece;

/* source.c */

/* Turns each \" into "", which libcsv reads as a quote. No byte changes its place. */
void vs_csv_double_escaped_quotes(char *bytes, size_t length);

/* Once spaces are known to be the separator, escaped quotes come doubled. */
vs_status vs_csv_fetch(const vs_csv_reader *reader, size_t offset, size_t length, char *buffer);

/* The bytes that a parser needs for its cell. */
size_t vs_csv_cell_room(const vs_csv_reader *reader);

/* A parser that never allocates: a cell that outgrows `cell` ends it with CSV_ENOMEM. It reports
 * each CR and LF, and must not be given to csv_free. Where spaces separate, a callback gets NULL
 * for each spare one. */
void vs_csv_start_parser(struct csv_parser *parser, char separator, bool strict, char *cell,
                         size_t room);

/* libcsv does not say whether a cell was in quotes, but it leaves the closing one in its buffer,
 * just past the cell. This holds as long as each cell with quotes is wiped after use. */
static inline bool vs_csv_was_quoted(const char *bytes, size_t length)
{
    return bytes[length] == '"';
}

static inline void vs_csv_wipe(char *bytes, size_t length)
{
    memset(bytes, 0, length + 1);
}

static inline bool vs_csv_are_equal(vs_text a, vs_text b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

/* Fails the job with the cause of libcsv's error `code`. */
vs_status vs_csv_reject(const vs_csv_reader *reader, size_t line, int code);

/* Without the spaces around it, no-break ones included. */
vs_text vs_csv_trim(vs_text cell);

/* CR, LF and CRLF each end one line. */
size_t vs_csv_count_lines(vs_text text);

/* cells.c: each takes a trimmed cell. */

/* The last two are numbers. */
typedef enum { VS_CSV_EMPTY, VS_CSV_GAP, VS_CSV_WORD, VS_CSV_NUMBER, VS_CSV_YEAR } vs_csv_cell_kind;

vs_csv_cell_kind vs_csv_classify(vs_text cell);

/* A usual mark for a missing value. Among numbers any letter case will do; in text, Na is sodium.
 */
bool vs_csv_is_gap(vs_text cell);
bool vs_csv_is_gap_among_numbers(vs_text cell);

/* A number but for signs of money or percent, as in $1,200.50. Ranges and dates are not. */
bool vs_csv_resembles_number(vs_text cell);

bool vs_csv_is_year(double number);

/* scan.c */

/* Fails unless `text`, which is the input from reader->start and may stop anywhere, is UTF-8. */
vs_status vs_csv_check_start(vs_csv_reader *reader, vs_text text);

/* Cuts the input from `offset`, which is on `line`, into pieces. */
vs_status vs_csv_scan(vs_csv_reader *reader, size_t offset, size_t line);

/* parse.c */

vs_status vs_csv_parse(vs_csv_reader *reader);

/* Until it is encoded, a cell of text is a NaN that carries its number in a dictionary. */
#define VS_CSV_TEXT_TAG UINT64_C(0x7ffc000000000000)

static inline double vs_csv_box(size_t number)
{
    const uint64_t bits = VS_CSV_TEXT_TAG | number;
    double cell = 0;
    memcpy(&cell, &bits, sizeof cell);
    return cell;
}

static inline bool vs_csv_unbox(double cell, size_t *number)
{
    uint64_t bits = 0;
    memcpy(&bits, &cell, sizeof bits);
    *number = (size_t)(bits ^ VS_CSV_TEXT_TAG);
    return (bits ^ VS_CSV_TEXT_TAG) >> 48 == 0;
}

/* header.c */

vs_status vs_csv_check_header(const vs_csv_reader *reader);

/* write.c */

/* Whether a spreadsheet would take the text, after any apostrophes, for a formula. Such text is
 * written with one more apostrophe, which the reader takes off again. */
bool vs_csv_needs_guard(vs_text text);

static inline vs_text vs_csv_unguard(vs_text text)
{
    const bool guarded = text.length > 0 && *text.bytes == '\'' && vs_csv_needs_guard(text);
    return (vs_text){text.bytes + guarded, text.length - guarded};
}

#endif
