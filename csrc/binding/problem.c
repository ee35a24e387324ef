#include "binding/problem.h"

#include <math.h>
#include <string.h>

#include "binding/g_prior.h"
#include "binding/likelihood.h"
#include "family/fbf/fbf.h"
#include "family/gaussian/gaussian.h"
#include "family/glm/without_rows.h"
#include "model/overlap.h"

static void require_that(lua_State *L, bool holds, const char *what)
{
    if (!holds)
        vs_lua_fail(L, "the problem's %s are damaged", what);
}

static void read_widths(lua_State *L, int index, vs_job *job, vs_problem *problem)
{
    size_t *widths = vs_lua_indices(L, vs_lua_table_field(L, index, "widths"), job,
                                    problem->z.columns, &problem->terms);
    size_t *first = vs_lua_alloc(job, problem->terms + 1, sizeof *first);
    for (size_t term = 0; term < problem->terms; term++)
        first[term + 1] = first[term] + widths[term] + 1;
    require_that(L, first[problem->terms] + 1 == problem->z.columns, "terms");
    problem->first_column = first;
    lua_pop(L, 1);
}

static void read_parents(lua_State *L, int index, vs_job *job, vs_problem *problem)
{
    static const char *const RULES[] = {"weak", "strong", "none", NULL};
    const int lists = vs_lua_table_field(L, index, "parents");
    size_t *first = vs_lua_alloc(job, problem->terms + 1, sizeof *first);
    for (size_t term = 0; term < problem->terms; term++) {
        const bool has_any = lua_rawgeti(L, lists, (lua_Integer)term + 1) == LUA_TTABLE;
        first[term + 1] = first[term] + (has_any ? lua_rawlen(L, -1) : 0);
        lua_pop(L, 1);
    }
    size_t *parents = vs_lua_alloc(job, first[problem->terms], sizeof *parents);
    for (size_t term = 0, count = 0; term < problem->terms; term++)
        if (first[term + 1] > first[term]) {
            lua_rawgeti(L, lists, (lua_Integer)term + 1);
            size_t *list = vs_lua_indices(L, lua_gettop(L), job, problem->terms, &count);
            memcpy(parents + first[term], list, count * sizeof *list);
            vs_free(job, list);
            lua_pop(L, 1);
        }
    problem->heredity = (vs_heredity){.terms = problem->terms,
                                      .weak = vs_lua_choice_field(L, index, "heredity", RULES) == 0,
                                      .first_parent = first,
                                      .parents = parents};
    vs_lua_check(job, vs_complete_heredity(job, &problem->heredity));
    lua_pop(L, 1);
}

static bool has_rows(lua_State *L, int index)
{
    const bool has_any = vs_lua_has_field(L, vs_lua_table_field(L, index, "reduction"), "rows");
    lua_pop(L, 1);
    return has_any;
}

static void read_family(lua_State *L, int index, vs_job *job, vs_problem *problem)
{
    const int prior = vs_lua_table_field(L, index, "coef_prior");
    problem->max_columns = vs_lua_size_field(L, prior, "max_columns", 0, problem->z.columns - 1);
    lua_getfield(L, prior, "kind");
    lua_pushliteral(L, "fbf");
    if (lua_rawequal(L, -1, -2)) {
        problem->family = vs_fbf_family(job);
    } else {
        vs_g_prior *g_prior = vs_lua_alloc(job, 1, sizeof *g_prior);
        *g_prior = vs_lua_check_g_prior(L, prior, job);
        const bool has_same_n = g_prior->is_test_based || g_prior->n == problem->n;
        require_that(L, has_same_n && g_prior->k0 == problem->k0, "priors");
        if (g_prior->is_test_based && !has_rows(L, index))
            problem->family = &vs_glm_without_rows;
        else if (g_prior->is_test_based)
            problem->family = vs_lua_check_glm(L, index, job, g_prior, vs_response_column(problem));
        else
            problem->family = vs_gaussian_family(job, g_prior);
    }
    vs_lua_check(job, vs_job_status(job));
    lua_pop(L, 3);
}

/* Only a model of full rank has a determinant above 0. */
static void read_dilution(lua_State *L, int index, vs_problem *problem)
{
    if (!vs_lua_has_field(L, index, "dilution"))
        return;
    problem->dilution = vs_lua_number_field(L, index, "dilution");
    require_that(L, problem->dilution > 0 && problem->dilution <= 1000, "priors");
    problem->max_columns = vs_least(problem->max_columns, problem->n - problem->k0);
}

static void read_model_prior(lua_State *L, int index, vs_problem *problem)
{
    const size_t d = problem->terms;
    problem->log_prior = vs_lua_matrix_field(L, index, "log_prior", d + 1, 1).data;
    if (vs_lua_has_field(L, index, "cost"))
        problem->cost = vs_lua_matrix_field(L, index, "cost", d, 1).data;
    for (size_t k = 0; k <= d; k++) {
        require_that(L,
                     problem->log_prior[k] < INFINITY &&
                         (k == d || fabs(vs_term_cost(problem, k)) <= 1e300 ||
                          vs_term_cost(problem, k) == INFINITY),
                     "priors");
        if (k <= problem->max_columns && problem->log_prior[k] > -INFINITY)
            problem->max_terms = k;
    }
}

/* Dilution charges for all of a model's correlations. This refunds those within each term. */
static void read_own_determinants(lua_State *L, int index, vs_job *job, vs_problem *problem)
{
    if (!vs_lua_has_field(L, index, "own_log_determinant"))
        return;
    const size_t d = problem->terms;
    const double *own = vs_lua_matrix_field(L, index, "own_log_determinant", d, 1).data;
    double *cost = vs_lua_alloc(job, d, sizeof *cost);
    for (size_t term = 0; term < d; term++) {
        require_that(L, fabs(own[term]) <= 1e100, "priors");
        cost[term] = vs_term_cost(problem, term) + problem->dilution * own[term];
    }
    problem->cost = cost;
}

static void read_by_order(lua_State *L, int index, vs_job *job, vs_problem *problem)
{
    if (!vs_lua_has_field(L, index, "first_order"))
        return;
    size_t parentless = 0;
    for (size_t term = 0; term < problem->terms; term++)
        parentless += problem->heredity.order[term] == 0;
    const double *log_first = vs_lua_matrix_field(L, index, "first_order", parentless + 1, 1).data;
    for (size_t k = 0; k <= parentless; k++)
        require_that(L, log_first[k] < INFINITY, "priors");

    vs_by_order *by_order = vs_lua_alloc(job, 1, sizeof *by_order);
    vs_lua_check(job, vs_by_order_start(job, &problem->heredity, log_first, by_order));
    problem->by_order = by_order;
}

/* Absorbed factors lower the rank of z, but leave it its rows. */
static size_t absorbed_rank(lua_State *L, int reduction)
{
    if (!vs_lua_has_field(L, reduction, "absorbed"))
        return 0;
    const int absorbed = vs_lua_table_field(L, reduction, "absorbed");
    const size_t rank = vs_lua_size_field(L, absorbed, "rank", 0, (size_t)1 << 48);
    lua_pop(L, 1);
    return rank;
}

vs_problem vs_lua_check_problem(lua_State *L, int index, vs_job *job)
{
    vs_problem problem = {0};
    const int reduction = vs_lua_table_field(L, index, "reduction");
    problem.z = vs_lua_matrix_field(L, reduction, "z", VS_ANY_SIZE, VS_ANY_SIZE);
    problem.n = vs_lua_size_field(L, reduction, "n", 2, (size_t)1 << 48);
    problem.k0 = vs_lua_size_field(L, reduction, "k0", 1, problem.n - 1);
    problem.q_floor = vs_lua_number_field(L, reduction, "q_floor");
    const size_t most_rows = problem.n - problem.k0 + absorbed_rank(L, reduction);
    require_that(L,
                 problem.z.rows > 0 && problem.z.rows <= most_rows && problem.z.columns > 0 &&
                     problem.q_floor >= 1e-20 && problem.q_floor < 1,
                 "data");
    problem.min_pivot =
        vs_lua_matrix_field(L, reduction, "min_pivot", problem.z.columns - 1, 1).data;
    const bool needs_full_rank = vs_lua_has_field(L, reduction, "full_rank_only");
    lua_pop(L, 1);
    read_widths(L, index, job, &problem);
    read_parents(L, index, job, &problem);
    read_family(L, index, job, &problem);
    read_dilution(L, index, &problem);
    read_model_prior(L, index, &problem);
    read_own_determinants(L, index, job, &problem);
    read_by_order(L, index, job, &problem);
    if (problem.family->scores_by_rank && !needs_full_rank && !vs_is_diluted(&problem))
        vs_lua_check(job, vs_allow_overlaps(job, &problem));
    return problem;
}
