#include "data/absorb/cells.h"

#include <math.h>

enum { POLL_ROWS = 1 << 16 };

vs_status vs_read_levels(vs_job *job, const vs_matrix *codes, size_t rows, size_t levels,
                         uint32_t **read)
{
    uint32_t *level = *read = VS_NEW(job, uint32_t, rows);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; codes && i < rows; i++) {
        const double code = *vs_at(*codes, i, 0);
        if (code >= 1 && code <= (double)levels)
            level[i] = (uint32_t)code - 1;
        else if (isnan(code))
            level[i] = VS_NO_LEVEL;
        else
            return vs_fail(job, "the codes of an absorbed factor are damaged");
    }
    return vs_poll(job);
}

/* A counting sort by the first factor, with a cell for each row. */
static vs_status sort_rows(vs_job *job, const vs_row_levels *rows, const vs_matrix *weights,
                           vs_cells *cells)
{
    size_t *next = VS_NEW(job, size_t, rows->first_levels);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < rows->rows; i++) {
        if (rows->first[i] == VS_NO_LEVEL || rows->second[i] == VS_NO_LEVEL)
            return vs_fail(job, "an absorbed factor has a missing value");
        cells->start[rows->first[i] + 1]++;
    }
    for (size_t level = 0; level < rows->first_levels; level++) {
        if (cells->start[level + 1] == 0)
            return vs_fail(job, "an absorbed factor has an empty level");
        next[level] = cells->start[level];
        cells->start[level + 1] += cells->start[level];
    }
    for (size_t i = 0; i < rows->rows; i++) {
        const size_t cell = next[rows->first[i]]++;
        cells->second[cell] = rows->second[i];
        cells->weight[cell] = weights ? *vs_at(*weights, i, 0) : 1;
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(job));
    }
    vs_free(job, next);
    return VS_OK;
}

static vs_status merge_equal_cells(vs_job *job, vs_cells *cells)
{
    /* By level of the second factor: one past its latest cell. */
    size_t *latest_end = VS_NEW(job, size_t, cells->second_levels);
    VS_TRY(vs_job_status(job));
    size_t count = 0;
    for (size_t level = 0; level < cells->first_levels; level++) {
        const size_t start = count;
        double level_weight = 0;
        for (size_t i = cells->start[level]; i < cells->start[level + 1]; i++) {
            const uint32_t second = cells->second[i];
            const double weight = cells->weight[i];
            level_weight += weight;
            if (latest_end[second] > start) {
                cells->weight[latest_end[second] - 1] += weight;
            } else {
                cells->second[count] = second;
                cells->weight[count] = weight;
                count++;
                latest_end[second] = count;
            }
        }
        cells->start[level] = start;
        cells->first_weight[level] = level_weight;
        cells->total_weight += level_weight;
    }
    cells->start[cells->first_levels] = count;
    vs_free(job, latest_end);
    if (!isfinite(cells->total_weight))
        return vs_fail(job, "the weights are too large to add up; rescale them");
    return vs_poll(job);
}

/* Union-find with path halving. */
static uint32_t find_root(uint32_t *parent, uint32_t level)
{
    while (parent[level] != level) {
        parent[level] = parent[parent[level]];
        level = parent[level];
    }
    return level;
}

static void find_components(vs_cells *cells)
{
    uint32_t *parent = cells->root;
    for (uint32_t level = 0; level < cells->second_levels; level++)
        parent[level] = level;
    cells->components = cells->second_levels;
    for (size_t level = 0; level < cells->first_levels && cells->components > 1; level++)
        for (size_t i = cells->start[level] + 1; i < cells->start[level + 1]; i++) {
            const uint32_t one = find_root(parent, cells->second[i - 1]);
            const uint32_t other = find_root(parent, cells->second[i]);
            if (one < other)
                parent[other] = one;
            else
                parent[one] = other;
            cells->components -= one != other;
        }
    for (uint32_t level = 0; level < cells->second_levels; level++)
        parent[level] = find_root(parent, level);
}

vs_status vs_find_cells(vs_job *job, const vs_row_levels *rows, const vs_matrix *weights,
                        vs_cells *cells)
{
    *cells = (vs_cells){.first_levels = rows->first_levels,
                        .second_levels = rows->second_levels,
                        .start = VS_NEW(job, size_t, rows->first_levels + 1),
                        .second = VS_NEW(job, uint32_t, rows->rows),
                        .weight = VS_NEW(job, double, rows->rows),
                        .first_weight = VS_NEW(job, double, rows->first_levels),
                        .root = VS_NEW(job, uint32_t, rows->second_levels)};
    VS_TRY(vs_job_status(job));
    VS_TRY(sort_rows(job, rows, weights, cells));
    VS_TRY(merge_equal_cells(job, cells));
    find_components(cells);
    return vs_poll(job);
}
