/* What a cell is, apart from its column. */
#include <math.h>

#include "data/csv/stages.h"
#include "data/decimal.h"

enum { LONGEST_MARK = 4, FIRST_YEAR = 1800, LAST_YEAR = 2100, LONGEST_LOOKALIKE = 64 };

static const char GAP_MARKS[][LONGEST_MARK + 1] = {"NA",  "na",   "N/A",  "n/a", "#N/A", "NaN",
                                                   "nan", "NULL", "<NA>", ".",   "..",   "?"};

static bool spells_mark(vs_text cell, bool in_any_case)
{
    if (cell.length == 0 || cell.length > LONGEST_MARK)
        return false;
    if (!strchr("Nn#<.?", cell.bytes[0]))
        return false;
    char spelling[LONGEST_MARK + 1] = "";
    for (size_t i = 0; i < cell.length; i++)
        spelling[i] = cell.bytes[i];
    for (size_t i = 0; i < sizeof GAP_MARKS / sizeof *GAP_MARKS; i++)
        if (in_any_case ? vs_spells(cell.bytes, cell.length, GAP_MARKS[i])
                        : memcmp(spelling, GAP_MARKS[i], sizeof spelling) == 0)
            return true;
    return false;
}

bool vs_csv_is_gap(vs_text cell)
{
    return spells_mark(cell, false);
}

bool vs_csv_is_gap_among_numbers(vs_text cell)
{
    return spells_mark(cell, true);
}

bool vs_csv_is_year(double number)
{
    return number >= FIRST_YEAR && number <= LAST_YEAR && number == floor(number);
}

vs_csv_cell_kind vs_csv_classify(vs_text cell)
{
    if (cell.length == 0)
        return VS_CSV_EMPTY;
    if (vs_csv_is_gap(cell))
        return VS_CSV_GAP;
    vs_decimal number;
    const bool is_number = vs_read_decimal(cell.bytes, cell.length, &number) ||
                           vs_read_grouped(cell.bytes, cell.length, &number);
    if (!is_number || !isfinite(number.value))
        return VS_CSV_WORD;
    return cell.length == 4 && vs_csv_is_year(number.value) ? VS_CSV_YEAR : VS_CSV_NUMBER;
}

bool vs_csv_resembles_number(vs_text cell)
{
    /* The bytes of the euro, pound and yen signs, no-break spaces and the curly apostrophe too. */
    static const char DRESSING[] = " '%$()\xe2\x82\xac\xc2\xa3\xa5\xa0\x80\xaf\x99";
    if (vs_csv_classify(cell) >= VS_CSV_NUMBER)
        return true; /* with the decimal mark that the file does not use */
    if (cell.length > 0 && cell.bytes[cell.length - 1] == '-')
        cell.length--; /* as ledgers write a minus */
    char bare[LONGEST_LOOKALIKE];
    size_t length = 0;
    for (size_t i = 0; i < cell.length; i++) {
        const char c = cell.bytes[i];
        const bool is_numeral = (c >= '0' && c <= '9') || c == '.' || c == ',';
        const bool is_sign = length == 0 && (c == '-' || c == '+');
        if ((is_numeral || is_sign) && length < sizeof bare)
            bare[length++] = c;
        else if (!strchr(DRESSING, c))
            return false;
    }
    return vs_csv_classify((vs_text){bare, length}) >= VS_CSV_NUMBER;
}
