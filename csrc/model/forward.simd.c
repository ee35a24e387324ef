#include "model/forward.h"

#include "base/vector.h"

/* A smaller sum of squares, of a column of length 1, may be rounding. */
static const double ROUNDING = 1e-11;

size_t VS_PER_ISA(vs_forward_best)(const vs_forward *forward)
{
    const vs_vec zero = {0};
    vs_vec most = zero;
    vs_vec places = zero;
    for (size_t j = 0; j < forward->stride; j += VS_LANES) {
        const vs_vec cross = vs_load(forward->cross + j);
        const vs_vec pivot = vs_load(forward->pivots + j);
        vs_vec explained = vs_select(pivot > ROUNDING, cross * cross / pivot, zero);
        explained = vs_select(explained < forward->left - ROUNDING, explained, zero);
        places = vs_select(explained > most, vs_splat((double)j), places);
        most = vs_max(explained, most);
    }
    size_t best = 0;
    for (size_t lane = 1; lane < VS_LANES; lane++)
        if (most[lane] > most[best])
            best = lane;
    return most[best] > 0 ? (size_t)places[best] + best : SIZE_MAX;
}

void VS_PER_ISA(vs_forward_add)(vs_forward *forward, size_t column)
{
    const size_t stride = forward->stride;
    double *row = forward->rows + forward->count * stride;
    for (const double *earlier = forward->rows; earlier < row; earlier += stride) {
        const double multiple = earlier[column];
        for (size_t j = 0; j < stride; j += VS_LANES)
            vs_store(row + j, vs_load(row + j) - multiple * vs_load(earlier + j));
    }
    const double scale = 1 / sqrt(forward->pivots[column]);
    const double explained = scale * forward->cross[column];
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec scaled = scale * vs_load(row + j);
        vs_store(row + j, scaled);
        vs_store(forward->cross + j, vs_load(forward->cross + j) - explained * scaled);
        vs_store(forward->pivots + j, vs_load(forward->pivots + j) - scaled * scaled);
    }
    forward->pivots[column] = 0;
    forward->left -= explained * explained;
    forward->count++;
}
