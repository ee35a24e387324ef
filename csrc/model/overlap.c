#include "model/overlap.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "math/householder.h"
#include "model/best.h"

enum { MEMOS = 1 << 13 };

typedef struct vs_alias_memo {
    uint64_t key;
    size_t aliased;
} memo;

static bool is_in_a_dependency(const vs_problem *problem, size_t term)
{
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
        if (problem->min_pivot[j] > 0)
            return true;
    return false;
}

static void flag_with_ancestors(const vs_problem *problem, size_t term, bool *flags)
{
    if (flags[term] || !is_in_a_dependency(problem, term))
        return;
    flags[term] = true;
    const vs_heredity *heredity = &problem->heredity;
    for (size_t i = heredity->first_parent[term]; i < heredity->first_parent[term + 1]; i++)
        flag_with_ancestors(problem, heredity->parents[i], flags);
}

vs_status vs_allow_overlaps(vs_job *job, vs_problem *problem)
{
    bool *flags = VS_NEW(job, bool, problem->terms);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term < problem->terms; term++) {
        if (vs_term_width(problem, term) > 1)
            flag_with_ancestors(problem, term, flags);
        if (flags[term])
            problem->may_overlap = flags;
    }
    return VS_OK;
}

/* How many of the basis come before this place in the model's columns. */
static size_t rank_before(const vs_model_fit *fit, size_t place)
{
    size_t rank = 0;
    while (rank < fit->rank && fit->basis[rank] < place)
        rank++;
    return rank;
}

static bool is_aliased(const vs_model_fit *fit, size_t place)
{
    const size_t rank = rank_before(fit, place);
    return rank == fit->rank || fit->basis[rank] != place;
}

/* Row i of the inverse of R, which is orthogonal to every basis column but the i-th. */
static void find_dual(const vs_model_fit *fit, size_t i, double *dual)
{
    for (size_t l = i; l < fit->rank; l++) {
        const double *column = vs_at(fit->r, 0, fit->basis[l]);
        dual[l] = ((l == i ? 1 : 0) - vs_dot(column + i, dual + i, l - i)) / column[l];
    }
}

static vs_status clear_work(vs_model_fit *fit, size_t doubles)
{
    if (doubles > fit->work_room) {
        vs_free(fit->job, fit->work);
        fit->work_room = 2 * doubles;
        fit->work = VS_NEW(fit->job, double, fit->work_room);
        VS_TRY(vs_job_status(fit->job));
    }
    memset(fit->work, 0, doubles * sizeof *fit->work);
    return VS_OK;
}

static bool is_substitute(const vs_model_fit *fit, size_t place, size_t first, size_t width)
{
    return (place < first || place >= first + width) && is_aliased(fit, place);
}

/* Dropping the columns takes the span of their duals out of the basis. They are redundant if the
 * other terms' aliased columns, the substitutes, fill that span again. */
vs_status vs_adds_no_rank(vs_model_fit *fit, size_t first, size_t width, bool *redundant)
{
    const size_t first_lost = rank_before(fit, first);
    const size_t lost = rank_before(fit, first + width) - first_lost;
    const size_t substitutes = (fit->count - fit->rank) - (width - lost);
    *redundant = lost == 0;
    if (lost == 0 || substitutes < lost)
        return VS_OK;

    VS_TRY(clear_work(fit, fit->rank * (lost + substitutes)));
    const vs_matrix work = vs_packed(fit->work, fit->rank, lost + substitutes);
    for (size_t i = 0; i < lost; i++)
        find_dual(fit, first_lost + i, vs_at(work, 0, i));
    for (size_t place = 0, j = lost; place < fit->count; place++)
        if (is_substitute(fit, place, first, width))
            memcpy(vs_at(work, 0, j++), vs_at(fit->r, 0, place),
                   rank_before(fit, place) * sizeof(double));

    /* This leaves the substitutes' parts in that span as their first rows. */
    for (size_t i = 0; i < lost; i++)
        VS_TRY(vs_reflect(fit->job, work, i, i));
    for (size_t j = lost; j < work.columns; j++)
        memset(vs_at(work, lost, j), 0, (work.rows - lost) * sizeof(double));

    size_t regained = 0;
    for (size_t place = 0, j = lost; place < fit->count; place++) {
        if (!is_substitute(fit, place, first, width))
            continue;
        if (vs_square_below(work, regained, j) > fit->problem->min_pivot[fit->columns[place]])
            VS_TRY(vs_reflect(fit->job, work, regained++, j));
        j++;
    }
    *redundant = regained >= lost;
    return VS_OK;
}

/* The aliased column less its regression on the basis, as slopes on the model's columns. */
static void find_dependency(const vs_model_fit *fit, size_t place, double *slopes)
{
    memset(slopes, 0, fit->count * sizeof *slopes);
    slopes[place] = 1;
    const size_t rank = rank_before(fit, place);
    for (size_t i = rank; i-- > 0;) {
        double rest = *vs_at(fit->r, i, place);
        for (size_t l = i + 1; l < rank; l++)
            rest += *vs_at(fit->r, i, fit->basis[l]) * slopes[fit->basis[l]];
        slopes[fit->basis[i]] = -rest / *vs_at(fit->r, i, fit->basis[i]);
    }
}

/* Gram-Schmidt against the earlier columns; twice, which makes it as accurate as QR. */
static void orthonormalise(vs_matrix vectors, size_t column)
{
    double *vector = vs_at(vectors, 0, column);
    for (int pass = 0; pass < 2; pass++)
        for (size_t j = 0; j < column; j++) {
            const double *earlier = vs_at(vectors, 0, j);
            const double product = vs_dot(earlier, vector, vectors.rows);
            for (size_t i = 0; i < vectors.rows; i++)
                vector[i] -= product * earlier[i];
        }
    const double length = sqrt(vs_dot(vector, vector, vectors.rows));
    for (size_t i = 0; i < vectors.rows; i++)
        vector[i] /= length;
}

vs_status vs_find_null_space(const vs_model_fit *fit, vs_matrix null_space)
{
    for (size_t place = 0, j = 0; place < fit->count; place++) {
        if (!is_aliased(fit, place))
            continue;
        find_dependency(fit, place, vs_at(null_space, 0, j));
        orthonormalise(null_space, j++);
        VS_TRY(vs_poll(fit->job));
    }
    return VS_OK;
}

size_t vs_list_overlapping(const vs_problem *problem, const size_t *terms, size_t size,
                           size_t flipped, size_t *listed)
{
    bool adds = flipped != VS_NO_TERM && vs_may_overlap(problem, flipped);
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (terms[i] == flipped)
            adds = false;
        else if (vs_may_overlap(problem, terms[i]))
            listed[count++] = terms[i];
    }
    if (adds)
        listed[count++] = flipped;
    vs_sort_terms(listed, count, listed);
    return count;
}

vs_status vs_count_aliased(vs_alias_counter *counter, const size_t *terms, size_t size,
                           size_t flipped, size_t *aliased)
{
    vs_model_fit *fit = &counter->fit;
    if (!counter->memos) {
        counter->memos = VS_NEW(fit->job, memo, MEMOS);
        counter->terms = VS_NEW(fit->job, size_t, fit->problem->terms);
    }
    VS_TRY(vs_job_status(fit->job));

    const size_t count = vs_list_overlapping(fit->problem, terms, size, flipped, counter->terms);
    const uint64_t key = vs_hash_list(VS_EMPTY_HASH, counter->terms, count);
    memo *known = &counter->memos[key % MEMOS];
    if (known->key != key) {
        VS_TRY(vs_fit_model(fit, counter->terms, count));
        *known = (memo){key, fit->singular ? VS_REDUNDANT : fit->count - fit->rank};
    }
    *aliased = known->aliased;
    return VS_OK;
}

vs_status vs_confirm_aliased(vs_alias_counter *counter, vs_model model, size_t flipped,
                             size_t aliased, vs_fit_summary *fit)
{
    if (fit->rank > counter->fit.problem->max_columns)
        return VS_OK;
    size_t truly = 0;
    VS_TRY(vs_count_aliased(counter, model.terms, model.size, flipped, &truly));
    if (truly == VS_REDUNDANT)
        *fit = VS_NO_MASS;
    else if (truly != aliased)
        fit->q = NAN;
    return VS_OK;
}

/* A term that is redundant in some model is so in the model of all the terms with dependencies. */
vs_status vs_flag_redundant_terms(vs_job *job, const vs_problem *problem, bool *flags)
{
    size_t *terms = VS_NEW(job, size_t, problem->terms);
    VS_TRY(vs_job_status(job));
    size_t count = 0;
    for (size_t term = 0; term < problem->terms; term++) {
        flags[term] = is_in_a_dependency(problem, term);
        if (flags[term])
            terms[count++] = term;
    }
    if (vs_response_column(problem) >= problem->z.rows)
        return VS_OK;

    vs_model_fit fit = {.job = job, .problem = problem};
    VS_TRY(vs_fit_model(&fit, terms, count));
    for (size_t i = 0, first = 0; i < count; i++) {
        const size_t width = vs_term_width(problem, terms[i]);
        VS_TRY(vs_adds_no_rank(&fit, first, width, &flags[terms[i]]));
        first += width;
    }
    return VS_OK;
}
