#include "search/exact/bound.h"

#include "prior/bf_lookup.h"

static const double LARGEST_EXPONENT = 650;

/* The second bound for a model and the nodes that follow it by exclusions alone. */
typedef struct {
    bool usable;
    double *log_bf; /* by added terms, at the model's own Q */
    double *sums;   /* [m * stride + j]: over the sets of j among the m terms left */
} chain;

typedef struct {
    vs_bf_lanes *rows; /* rows[c] serves c, c + 1, ... columns; unset until first used */
    chain *chains;     /* by size */
    double *by_columns, *at_least_q, *products, *exponents;
    vs_order_bounder by_order;
} scratch;

static scratch *make_scratch(vs_bounder *bounder)
{
    const size_t stride = bounder->tables->stride;
    scratch *made = VS_NEW(bounder->job, scratch, 1);
    double *memory = VS_NEW(bounder->job, double, 5 * stride);
    vs_bf_lanes *rows = VS_NEW(bounder->job, vs_bf_lanes, stride);
    chain *chains = VS_NEW(bounder->job, chain, stride);
    if (!chains)
        return NULL;
    *made = (scratch){.rows = rows,
                      .chains = chains,
                      .by_columns = memory,
                      .at_least_q = memory + stride,
                      .products = memory + 2 * stride,
                      .exponents = memory + 3 * stride,
                      .by_order = {.tree = bounder->tree, .stride = stride}};
    bounder->share = memory + 4 * stride;
    return bounder->scratch = made;
}

static const vs_bf_lanes *rows_from(vs_bounder *bounder, size_t columns)
{
    vs_bf_lanes *lanes = &((scratch *)bounder->scratch)->rows[columns];
    for (int lane = lanes->row[VS_LANES - 1] ? VS_LANES : 0; lane < VS_LANES; lane++) {
        const vs_bf_row *row = vs_bf_table_row(bounder->bayes_factors, columns + (size_t)lane);
        if (!row)
            return NULL;
        vs_set_bf_lane(lanes, lane, row);
    }
    return lanes;
}

/* The largest log B at this Q, for each number of added terms. */
static bool log_bf_by_terms(vs_bounder *bounder, const vs_node *node, double q, double *log_bf)
{
    const size_t m = node->free_terms, columns = node->free_columns;
    double *by_columns = m == columns ? log_bf : ((scratch *)bounder->scratch)->by_columns;
    for (size_t c = 0; c <= columns; c += VS_LANES) {
        const vs_bf_lanes *lanes = rows_from(bounder, node->columns + c);
        if (!lanes)
            return false;
        vs_store(by_columns + c, vs_bf_lookup(bounder->bayes_factors, lanes, vs_splat(q)));
    }
    if (m == columns)
        return true;
    /* j terms have at least so many columns, and B need not fall as columns are added. */
    for (size_t c = columns; c-- > 1;)
        by_columns[c] = fmax(by_columns[c], by_columns[c + 1]);
    for (size_t j = 0; j <= m; j++) {
        const size_t left_out = vs_least((m - j) * bounder->tables->widest_term, columns);
        const size_t fewest = j * bounder->tables->narrowest_term;
        const size_t least = columns - left_out > fewest ? columns - left_out : fewest;
        log_bf[j] = by_columns[node->may_overlap ? j : least];
    }
    return true;
}

/* The product of each free column with the residual, by position; the residual's own is its Q. */
static void residual_products(const vs_node *node, double *products)
{
    for (size_t j = 0; j <= node->free_columns; j += VS_LANES) {
        vs_vec sum = {0};
        for (size_t i = j + 1; i <= node->free_columns; i++) {
            const double *row = node->free.rows + vs_row_start(i);
            sum += node->free.pivots[i] * row[0] * vs_load(row + j);
        }
        vs_store(products + j, sum);
    }
    products[0] += node->free.pivots[0];
    for (size_t i = 1; i <= node->free_columns; i++)
        products[i] += node->free.pivots[i] * node->free.rows[vs_row_start(i)];
}

/* The log of the factor by which each free term can raise a weight. False if they are too large. */
static bool term_exponents(const vs_bounder *bounder, const vs_node *node, double slope,
                           double *exponents)
{
    const double *product = ((scratch *)bounder->scratch)->products + 1;
    double total = 0;
    for (size_t i = 0; i < node->free_terms; i++) {
        const size_t term = node->free.terms[i];
        double gain = 0;
        for (size_t width = vs_term_width(bounder->problem, term); width > 0; width--, product++)
            gain += *product * *product;
        exponents[i] = gain * slope - vs_term_cost(bounder->problem, term);
        total += fabs(exponents[i]) + M_LN2;
    }
    return total < LARGEST_EXPONENT;
}

static void symmetric_sums(double *exponents, size_t count, size_t stride, double *sums)
{
    for (size_t i = 0; i < count; i += VS_LANES)
        vs_store(exponents + i, vs_exp(vs_load(exponents + i)));
    sums[0] = 1;
    for (size_t m = 0; m < count; m++, sums += stride) {
        sums[stride] = 1;
        for (size_t j = 0; j <= m; j += VS_LANES)
            vs_store(sums + stride + j + 1,
                     vs_load(sums + j + 1) + exponents[m] * vs_load(sums + j));
    }
}

static void start_chain(vs_bounder *bounder, const vs_node *node, chain *run)
{
    const scratch *work = bounder->scratch;
    const size_t stride = bounder->tables->stride;
    if (!run->sums) {
        run->log_bf = VS_NEW(bounder->job, double, stride);
        run->sums = vs_alloc(bounder->job, bounder->problem->terms + 1, stride * sizeof(double));
    }
    residual_products(node, work->products);
    const double own_q = work->products[0], least_q = node->free.pivots[0];
    /* The chord needs a span that rounding and the floor on Q leave alone. */
    if (!run->sums || least_q < 1e6 * bounder->problem->q_floor || own_q - least_q < 1e-6 * own_q ||
        !log_bf_by_terms(bounder, node, own_q, run->log_bf))
        return;
    double rise = 0;
    for (size_t j = 1; j <= node->free_terms; j++)
        rise = work->at_least_q[j] - run->log_bf[j] > rise ? work->at_least_q[j] - run->log_bf[j]
                                                           : rise;
    const double slope = (rise + 1e-9) / (own_q - least_q) / bounder->tables->least_eigenvalue;
    run->usable = term_exponents(bounder, node, slope, work->exponents);
    if (run->usable)
        symmetric_sums(work->exponents, node->free_terms, stride, run->sums);
}

/* With costs, sets are counted among as many of the root's last terms as hold all the free ones. */
static size_t enclosing_terms(const vs_bound_tables *tables, const vs_node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < node->free_terms; i++)
        count = tables->place[node->free.terms[i]] >= count ? tables->place[node->free.terms[i]] + 1
                                                            : count;
    return count;
}

static vs_set_bounds bound_sets(vs_bounder *bounder, const vs_node *node)
{
    const vs_bound_tables *tables = bounder->tables;
    if (bounder->problem->by_order)
        return vs_bound_by_order(&((scratch *)bounder->scratch)->by_order, node);
    const size_t among = bounder->problem->cost ? enclosing_terms(tables, node) : node->free_terms;
    return (vs_set_bounds){.log_sum = tables->log_count + among * tables->stride};
}

static double sum_shares(vs_bounder *bounder, const vs_node *node, const chain *run,
                         vs_set_bounds sets, double log_threshold)
{
    const vs_bound_tables *tables = bounder->tables;
    const size_t m = node->free_terms;
    const double *at_least_q = ((scratch *)bounder->scratch)->at_least_q;
    vs_vec total = {0};
    for (size_t j = 0; j <= m; j += VS_LANES) {
        vs_vec log_weight = vs_load(at_least_q + j) + vs_load(sets.log_sum + j) + sets.log_bonus;
        if (run->usable) {
            const vs_vec sums =
                vs_max(vs_load(run->sums + m * tables->stride + j), vs_splat(1e-300));
            vs_vec by_terms = vs_load(run->log_bf + j) + vs_log(sums);
            if (sets.log_largest)
                by_terms += vs_load(sets.log_largest + j);
            log_weight = vs_min(log_weight, by_terms);
        }
        const vs_vec log_share =
            log_weight + vs_load(tables->log_prior + node->size + j) - (node->cost + log_threshold);
        const vs_vec share = vs_exp(vs_min(vs_splat(LARGEST_EXPONENT), log_share));
        vs_store(bounder->share + j, share);
        total += share;
    }
    return vs_sum(total);
}

double VS_PER_ISA(vs_bound_node)(vs_bounder *bounder, const vs_node *node, double log_threshold)
{
    scratch *work = bounder->scratch ? bounder->scratch : make_scratch(bounder);
    if (!work || !log_bf_by_terms(bounder, node, node->free.pivots[0], work->at_least_q))
        return INFINITY;
    vs_store(work->at_least_q + node->free_terms + 1, vs_splat(-INFINITY));
    const vs_set_bounds sets = bound_sets(bounder, node);
    if (!sets.log_sum)
        return INFINITY;
    chain *run = &work->chains[node->size];
    if (node->new_model)
        run->usable = false;
    const double bound = sum_shares(bounder, node, run, sets, log_threshold);
    if (bound < 1 || !node->new_model || bounder->tables->least_eigenvalue == 0)
        return bound;
    start_chain(bounder, node, run);
    return run->usable ? sum_shares(bounder, node, run, sets, log_threshold) : bound;
}
