/* One sweep, forwards or in reverse. With h the pivot, s its sign and r its row, every other
 * element m[i][j] loses r[i] r[j] / h, the row becomes r / |h|, and the pivot -1 / h. Taking s off
 * the pivot's own place in r lets the first rule serve the pivot's column too. */
#include "base/vector.h"
#include "family/gaussian/sweep.h"

/* Vectors held in registers while the rows go by. */
enum { CHUNK = 6, STEP = CHUNK * VS_LANES };

typedef struct {
    const double *source; /* cross products when adding; the swept row when dropping */
    double *new_row;
    size_t column;
    double reciprocal, slope;
} pivot;

VS_INLINE vs_vec unit_vector(size_t start, size_t column)
{
    static const double LANES[VS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    const vs_vec place = vs_splat((double)((ptrdiff_t)column - (ptrdiff_t)start));
    return vs_select(vs_load(LANES) == place, vs_splat(1), vs_splat(0));
}

/* The pivot's row, for `vectors` vectors from `start`. That of a column to add is its cross
 * products, less what the swept columns explain. */
VS_INLINE void load_row(const vs_sweep *sweep, const pivot *on, bool adding, size_t start,
                        size_t vectors, vs_vec *r)
{
#pragma GCC unroll 8
    for (size_t v = 0, j = start; v < vectors; v++, j += VS_LANES) {
        r[v] = vs_load(on->source + j);
        if (adding)
            r[v] -= r[v] * vs_load(sweep->inside + j);
    }
    if (!adding)
        return;
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++)
            r[v] -= row->product * vs_load(row->values + start + v * VS_LANES);
    }
}

/* Fills the pivot's row, and the new diagonal and cross products from those in `last`. */
VS_INLINE void flip_chunk(const vs_sweep *sweep, const pivot *on, bool adding, size_t start,
                          size_t vectors)
{
    const double sign = adding ? 1 : -1;
    vs_vec r[CHUNK];
    load_row(sweep, on, adding, start, vectors, r);
#pragma GCC unroll 8
    for (size_t v = 0, j = start; v < vectors; v++, j += VS_LANES) {
        const vs_vec unit = sign * unit_vector(j, on->column);
        const vs_vec scaled = r[v] * on->reciprocal;
        const vs_vec own = vs_splat(-on->reciprocal);
        const vs_vec diagonal = vs_load(sweep->last.diagonal + j) - r[v] * scaled;
        vs_store(sweep->diagonal + j, vs_select(unit != 0, own, diagonal));
        r[v] -= unit;
        vs_store(sweep->cross + j, vs_load(sweep->last.cross + j) - r[v] * on->slope);
        vs_store(sweep->inside + j, vs_load(sweep->inside + j) + unit);
        vs_store(sweep->pivot_row + j, r[v]);
        if (adding)
            vs_store(on->new_row + j, vs_select(unit != 0, own, scaled));
    }
}

VS_INLINE void settle_chunk(const vs_swept_row *rows, size_t count, const double *pivot_row,
                            double reciprocal, size_t start, size_t vectors)
{
    vs_vec r[CHUNK];
#pragma GCC unroll 8
    for (size_t v = 0; v < vectors; v++)
        r[v] = reciprocal * vs_load(pivot_row + start + v * VS_LANES);
    for (const vs_swept_row *row = rows; row < rows + count; row++) {
        double *values = row->values + start;
        const double multiple = row->multiple;
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++)
            vs_store(values + v * VS_LANES, vs_load(values + v * VS_LANES) - multiple * r[v]);
    }
}

void VS_PER_ISA(vs_sweep_settle)(vs_sweep *sweep)
{
    /* The row of a column that was just added is the last, and is up to date. */
    const size_t count = sweep->count - (sweep->inside[sweep->last.column] != 0);
    const vs_swept_row *rows = sweep->rows;
    const double *pivot_row = sweep->pivot_row;
    const double reciprocal = sweep->last.reciprocal;
    const size_t stride = sweep->gram->stride;
    size_t start = 0;
    for (; start + STEP <= stride; start += STEP)
        settle_chunk(rows, count, pivot_row, reciprocal, start, CHUNK);
#pragma GCC unroll 8
    for (size_t vectors = 1; vectors < CHUNK; vectors++)
        if (start + vectors * VS_LANES == stride)
            settle_chunk(rows, count, pivot_row, reciprocal, start, vectors);
    if (-1 / reciprocal > sweep->dropped_inflation)
        sweep->dropped_inflation = -1 / reciprocal;
    sweep->last.is_pending = false;
}

VS_INLINE void swap_with_last(vs_sweep *sweep)
{
    double *const diagonal = sweep->diagonal;
    double *const cross = sweep->cross;
    sweep->diagonal = sweep->last.diagonal;
    sweep->cross = sweep->last.cross;
    sweep->last.diagonal = diagonal;
    sweep->last.cross = cross;
}

VS_INLINE void flip(vs_sweep *sweep, pivot on, bool adding)
{
    vs_last_flip *last = &sweep->last;
    last->is_pending = true;
    last->column = on.column;
    last->reciprocal = on.reciprocal;
    last->q = sweep->q;
    last->inflation = sweep->inflation;
    last->largest_q = sweep->largest_q;
    on.slope = sweep->cross[on.column] * on.reciprocal;
    sweep->q -= sweep->cross[on.column] * on.slope;
    swap_with_last(sweep);

    /* The copy tells the compiler that storing vectors does not move the arrays. */
    const vs_sweep fixed = {.rows = sweep->rows,
                            .count = sweep->count,
                            .diagonal = sweep->diagonal,
                            .cross = sweep->cross,
                            .inside = sweep->inside,
                            .pivot_row = sweep->pivot_row,
                            .last = {.diagonal = last->diagonal, .cross = last->cross}};
    const size_t stride = sweep->gram->stride;
    size_t start = 0;
    for (; start + STEP <= stride; start += STEP)
        flip_chunk(&fixed, &on, adding, start, CHUNK);
#pragma GCC unroll 8
    for (size_t vectors = 1; vectors < CHUNK; vectors++)
        if (start + vectors * VS_LANES == stride)
            flip_chunk(&fixed, &on, adding, start, vectors);
    sweep->flips++;
}

/* The row of a column that was just dropped still lies past the last. */
static void undo(vs_sweep *sweep)
{
    vs_last_flip *last = &sweep->last;
    const bool was_added = sweep->inside[last->column] != 0;
    sweep->inside[last->column] = !was_added;
    sweep->count = was_added ? sweep->count - 1 : sweep->count + 1;
    swap_with_last(sweep);
    sweep->q = last->q;
    sweep->inflation = last->inflation;
    sweep->largest_q = last->largest_q;
    sweep->flips--;
    last->is_pending = false;
}

static vs_status add(vs_sweep *sweep, size_t column)
{
    const vs_gram *gram = sweep->gram;
    if (sweep->count > gram->problem->max_columns)
        return VS_OK;
    if (sweep->count == sweep->made)
        VS_TRY(vs_sweep_make_row(sweep));
    const double *products = vs_sweep_products(sweep, column);
    if (!products)
        return vs_job_status(gram->job);
    vs_swept_row *end = sweep->rows + sweep->count;
    double length = products[column];
    double largest = 1;
    for (vs_swept_row *row = sweep->rows; row < end; row++) {
        row->product = products[row->column];
        row->multiple = row->values[column];
        length -= row->product * row->multiple;
        largest = row->multiple * row->multiple > largest ? row->multiple * row->multiple : largest;
    }
    if (!(length > largest * gram->pivot_floor[column]))
        return VS_OK;
    const double reciprocal = 1 / length;
    const double inflation = largest * reciprocal;
    flip(sweep, (pivot){products, end->values, column, reciprocal, 0}, true);
    sweep->inflation = inflation > sweep->inflation ? inflation : sweep->inflation;
    end->column = column;
    sweep->count++;
    return VS_OK;
}

static void drop(vs_sweep *sweep, size_t column)
{
    size_t slot = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        sweep->rows[i].multiple = sweep->rows[i].values[column];
        slot = sweep->rows[i].column == column ? i : slot;
    }
    vs_swept_row *hole = &sweep->rows[slot];
    vs_swept_row *last = &sweep->rows[--sweep->count];
    double *values = hole->values;
    const double reciprocal = 1 / hole->multiple;
    hole->values = last->values;
    hole->column = last->column;
    hole->multiple = last->multiple;
    last->values = values;
    last->column = column;
    flip(sweep, (pivot){values, NULL, column, reciprocal, 0}, false);
    sweep->largest_q = sweep->q > sweep->largest_q ? sweep->q : sweep->largest_q;
}

vs_status VS_PER_ISA(vs_sweep_flip)(vs_sweep *sweep, size_t column)
{
    if (sweep->last.is_pending && sweep->last.column == column) {
        undo(sweep);
        return VS_OK;
    }
    if (sweep->last.is_pending)
        VS_PER_ISA(vs_sweep_settle)(sweep);
    if (sweep->inside[column] == 0)
        VS_TRY(add(sweep, column));
    else
        drop(sweep, column);

    /* Terms of several columns, and those that overlap, are looked at through the rows and blocks.
     */
    const vs_problem *problem = sweep->gram->problem;
    if (sweep->last.is_pending && (vs_has_wide_terms(problem) || problem->may_overlap)) {
        VS_PER_ISA(vs_sweep_settle)(sweep);
        vs_sweep_update_blocks(sweep, sweep->last.reciprocal);
    }
    return VS_OK;
}
