/* One sweep, forwards or in reverse. With h the pivot, s its sign and r its row, every other
 * element m[i][j] loses r[i] r[j] / h, the row becomes r / |h|, and the pivot -1 / h. Taking s off
 * the pivot's own place in r lets the first rule serve the pivot's column too. */
#include "base/vector.h"
#include "family/gaussian/sweep.h"

/* Vectors held in registers while the rows go by. */
enum { CHUNK = 6 };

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
        const vs_vec diagonal = vs_load(sweep->diagonal + j) - r[v] * scaled;
        vs_store(sweep->diagonal + j, vs_select(unit != 0, own, diagonal));
        r[v] -= unit;
        vs_store(sweep->cross + j, vs_load(sweep->cross + j) - r[v] * on->slope);
        vs_store(sweep->inside + j, vs_load(sweep->inside + j) + unit);
        vs_store(sweep->pivot_row + j, r[v]);
        if (adding)
            vs_store(on->new_row + j, vs_select(unit != 0, own, scaled));
    }
    for (const vs_swept_row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        double *values = row->values + start;
        const double multiple = row->multiple * on->reciprocal;
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++)
            vs_store(values + v * VS_LANES, vs_load(values + v * VS_LANES) - multiple * r[v]);
    }
}

VS_INLINE void flip(vs_sweep *sweep, pivot on, bool adding)
{
    /* The copy tells the compiler that storing vectors does not move the arrays. */
    const vs_sweep fixed = *sweep;
    const size_t stride = sweep->gram->stride;
    const size_t step = (size_t)CHUNK * VS_LANES;
    on.slope = sweep->cross[on.column] * on.reciprocal;
    sweep->q -= sweep->cross[on.column] * on.slope;
    size_t start = 0;
    for (; start + step <= stride; start += step)
        flip_chunk(&fixed, &on, adding, start, CHUNK);
#pragma GCC unroll 8
    for (size_t vectors = 1; vectors < CHUNK; vectors++)
        if (start + vectors * VS_LANES == stride)
            flip_chunk(&fixed, &on, adding, start, vectors);
    if (vs_has_wide_terms(sweep->gram->problem))
        vs_sweep_update_blocks(sweep, on.reciprocal);
    sweep->flips++;
}

static vs_status add(vs_sweep *sweep, size_t column)
{
    const vs_gram *gram = sweep->gram;
    if (sweep->count > gram->problem->max_columns)
        return VS_OK;
    if (sweep->count == sweep->made)
        VS_TRY(vs_sweep_make_row(sweep));
    const double *products = vs_gram_column(&sweep->cache, column, sweep->count);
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
    flip(sweep, (pivot){values, NULL, column, reciprocal, 0}, false);
    sweep->largest_q = sweep->q > sweep->largest_q ? sweep->q : sweep->largest_q;
}

vs_status VS_PER_ISA(vs_sweep_flip)(vs_sweep *sweep, size_t column)
{
    if (sweep->inside[column] == 0)
        return add(sweep, column);
    drop(sweep, column);
    return VS_OK;
}
