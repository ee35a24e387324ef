#include "math/triangle.h"

#include <math.h>
#include <string.h>

#include "math/dense.h"

/* Only triangles up to this order are solved a value at a time. The rest is products. */
enum { SMALL = 8, CHOLESKY_PANEL = 32 };

bool vs_is_invertible(vs_matrix r)
{
    for (size_t j = 0; j < r.columns; j++)
        if (*vs_at(r, j, j) == 0)
            return false;
    return true;
}

/* These two take all of b's columns through a step together, so that their divisions overlap. */
static void substitute_back(vs_matrix r, vs_matrix b)
{
    for (size_t i = r.columns; i-- > 0;)
        for (size_t j = 0; j < b.columns; j++) {
            double *x = vs_at(b, 0, j);
            double rest = x[i];
            for (size_t later = r.columns - 1; later > i; later--)
                rest -= *vs_at(r, i, later) * x[later];
            x[i] = rest / *vs_at(r, i, i);
        }
}

static void substitute_forward(vs_matrix r, vs_matrix b)
{
    for (size_t i = 0; i < r.columns; i++) {
        const double *column = vs_at(r, 0, i);
        for (size_t j = 0; j < b.columns; j++) {
            double *x = vs_at(b, 0, j);
            double rest = x[i];
            for (size_t earlier = 0; earlier < i; earlier++)
                rest -= column[earlier] * x[earlier];
            x[i] = rest / column[i];
        }
    }
}

/* R = [first, corner; 0, second], and b's rows likewise. */
typedef struct {
    vs_matrix first, corner, second;
    vs_matrix b_first, b_second;
} halves;

static halves cut_in_halves(vs_matrix r, vs_matrix b)
{
    const size_t top = (r.columns / 2 + SMALL - 1) / SMALL * SMALL;
    const size_t bottom = r.columns - top;
    return (halves){.first = vs_part(r, 0, 0, top, top),
                    .corner = vs_part(r, 0, top, top, bottom),
                    .second = vs_part(r, top, top, bottom, bottom),
                    .b_first = vs_part(b, 0, 0, top, b.columns),
                    .b_second = vs_part(b, top, 0, bottom, b.columns)};
}

void vs_solve_upper(vs_isa isa, vs_matrix r, vs_matrix b)
{
    if (r.columns <= SMALL) {
        substitute_back(r, b);
        return;
    }
    const halves cut = cut_in_halves(r, b);
    vs_solve_upper(isa, cut.second, cut.b_second);
    VS_DISPATCH(isa, vs_add_product)(-1, cut.corner, cut.b_second, cut.b_first);
    vs_solve_upper(isa, cut.first, cut.b_first);
}

void vs_solve_upper_transposed(vs_isa isa, vs_matrix r, vs_matrix b)
{
    if (r.columns <= SMALL) {
        substitute_forward(r, b);
        return;
    }
    const halves cut = cut_in_halves(r, b);
    vs_solve_upper_transposed(isa, cut.first, cut.b_first);
    VS_DISPATCH(isa, vs_add_cross_product)(-1, cut.corner, cut.b_first, cut.b_second);
    vs_solve_upper_transposed(isa, cut.second, cut.b_second);
}

/* Solves for the identity, a few columns at a time and without the zeros below them. */
void vs_invert_upper(vs_isa isa, vs_matrix r, vs_matrix inverse)
{
    for (size_t j = 0; j < r.columns; j++) {
        memset(vs_at(inverse, 0, j), 0, inverse.rows * sizeof(double));
        *vs_at(inverse, j, j) = 1;
    }
    for (size_t j = 0; j < r.columns; j += SMALL) {
        const size_t end = vs_least(j + SMALL, r.columns);
        vs_solve_upper(isa, vs_part(r, 0, 0, end, end), vs_part(inverse, 0, j, end, end - j));
    }
}

/* Cholesky's factor a row at a time. Returns the number of positive pivots before any other. */
static size_t factor_corner(vs_matrix a)
{
    for (size_t i = 0; i < a.columns; i++) {
        double *pivot_column = vs_at(a, 0, i);
        for (size_t j = i; j < a.columns; j++) {
            double *column = vs_at(a, 0, j);
            double rest = column[i];
            for (size_t k = 0; k < i; k++)
                rest -= pivot_column[k] * column[k];
            if (j == i && !(rest > 0))
                return i;
            column[i] = j == i ? sqrt(rest) : rest / pivot_column[i];
        }
    }
    return a.columns;
}

size_t vs_cholesky(vs_isa isa, vs_matrix a, size_t done)
{
    while (done < a.columns) {
        const size_t width = vs_least(CHOLESKY_PANEL, a.columns - done);
        const vs_matrix above = vs_part(a, 0, done, done, width);
        const vs_matrix corner = vs_part(a, done, done, width, width);
        if (done > 0) {
            vs_solve_upper_transposed(isa, vs_part(a, 0, 0, done, done), above);
            VS_DISPATCH(isa, vs_add_cross_product)(-1, above, above, corner);
        }
        const size_t positive = factor_corner(corner);
        for (size_t j = done; j < done + positive; j++)
            memset(vs_at(a, j + 1, j), 0, (a.rows - j - 1) * sizeof(double));
        done += positive;
        if (positive < width)
            break;
    }
    return done;
}
