/* Turns one Chebyshev series into a table's short polynomials, a piece in each lane. */
#include "base/vector.h"
#include "math/chebyshev.h"
#include "prior/bf_table.h"

enum { TERMS = VS_PIECE_TERMS };

/* Chebyshev's nodes on [0, 1]. */
static const double NODES[TERMS] = {0.0096073597983848, 0.0842651938487274, 0.2222148834901989,
                                    0.4024548389919359, 0.5975451610080641, 0.7777851165098011,
                                    0.9157348061512726, 0.9903926402016152};

typedef struct {
    const double *series;
    double piece_share; /* a piece's width over the first piece's start */
    double per_log;     /* 2 over the series' span in log r */
} source;

VS_INLINE vs_vec value_at(const source *from, vs_vec position)
{
    const vs_vec x = vs_log1p(position * from->piece_share) * from->per_log - 1;
    vs_vec value;
    VS_CHEBYSHEV_SUM(vs_vec, from->series, x, value);
    return value;
}

/* Newton's divided differences, then multiplied out. */
VS_INLINE void interpolate(vs_vec *terms)
{
#pragma GCC unroll 8
    for (int order = 1; order < TERMS; order++)
#pragma GCC unroll 8
        for (int i = TERMS - 1; i >= order; i--)
            terms[i] = (terms[i] - terms[i - 1]) * (1 / (NODES[i] - NODES[i - order]));
    for (int i = TERMS - 2; i >= 0; i--)
        for (int j = i; j < TERMS - 1; j++)
            terms[j] -= NODES[i] * terms[j + 1];
}

void VS_PER_ISA(vs_fit_pieces)(const double *series, double start, double width, size_t count,
                               double tolerance, vs_piece *pieces)
{
    const source from = {series, width / start, 2 / log1p((double)count * width / start)};
    for (size_t first = 0; first < count; first += VS_LANES) {
        vs_vec position = {0}, terms[TERMS], at_end = {0};
        for (size_t lane = 0; lane < VS_LANES; lane++)
            position[lane] = (double)(first + lane);
        for (int i = 0; i < TERMS; i++)
            terms[i] = value_at(&from, position + NODES[i]);
        interpolate(terms);

        /* An interpolant errs most at its ends. */
        for (int i = 0; i < TERMS; i++)
            at_end += terms[i];
        const vs_vec error = vs_max(vs_abs(terms[0] - value_at(&from, position)),
                                    vs_abs(at_end - value_at(&from, position + 1)));
        terms[0] = vs_select(error <= tolerance, terms[0], vs_splat(NAN));

        double unit = 1;
        for (int i = 0; i < TERMS; i++) {
            for (size_t lane = 0; lane < VS_LANES && first + lane < count; lane++)
                pieces[first + lane].terms[i] = terms[i][lane] * unit;
            unit /= width;
        }
    }
}
