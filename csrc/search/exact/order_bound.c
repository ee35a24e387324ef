#include "search/exact/order_bound.h"

#include "base/hash.h"

enum { REMEMBERED_DOUBLES = 1 << 17 };

/* The terms of one order, at a node. */
typedef struct {
    vs_order_count count;
    size_t allowed; /* free terms that the included ones allow */
    size_t waiting; /* free terms that wait for a free parent */
} stock;

static double log_choose(const vs_by_order *prior, size_t n, size_t k)
{
    return prior->log_factorial[n] - prior->log_factorial[k] - prior->log_factorial[n - k];
}

static void bound_order(const vs_by_order *prior, size_t order, stock terms, double *log_sum,
                        double *log_largest)
{
    for (size_t added = 0; added <= terms.allowed + terms.waiting; added++) {
        log_sum[added] = log_largest[added] = -INFINITY;
        const size_t fewest = added > terms.allowed ? added - terms.allowed : 0;
        for (size_t newly_allowed = fewest; newly_allowed <= terms.waiting; newly_allowed++) {
            const vs_order_count count = {.chosen = terms.count.chosen + added,
                                          .allowed = terms.count.allowed + newly_allowed};
            const double one = vs_order_log_mass(prior, order, count);
            const double all = one + log_choose(prior, terms.allowed + newly_allowed, added);
            log_largest[added] = one > log_largest[added] ? one : log_largest[added];
            log_sum[added] = all > log_sum[added] ? all : log_sum[added];
        }
    }
}

/* The largest, or the log of the sum, of a[i] + b[j] over i + j = size. */
static double combine(const double *a, size_t a_last, const double *b, size_t b_last, size_t size,
                      bool sums)
{
    const size_t first = size > b_last ? size - b_last : 0;
    const size_t last = vs_least(size, a_last);
    double largest = -INFINITY;
    for (size_t i = first; i <= last; i++)
        largest = a[i] + b[size - i] > largest ? a[i] + b[size - i] : largest;
    if (!sums || first == last || largest == -INFINITY)
        return largest;
    double sum = 0;
    for (size_t i = first; i <= last; i++)
        sum += exp(a[i] + b[size - i] - largest);
    return largest + log(sum);
}

static void bound_all_orders(const vs_order_bounder *bounder, const stock *stocks, size_t orders,
                             double *log_sum, double *log_largest)
{
    const vs_by_order *prior = bounder->tree->problem->by_order;
    double *own_sum = bounder->scratch;
    double *own_largest = own_sum + bounder->stride;
    for (size_t j = 0; j < bounder->stride; j++)
        log_sum[j] = log_largest[j] = j == 0 ? 0 : -INFINITY;

    size_t last = 0;
    for (size_t order = 0; order < orders; order++) {
        const size_t more = stocks[order].allowed + stocks[order].waiting;
        bound_order(prior, order, stocks[order], own_sum, own_largest);
        for (size_t size = last + more + 1; size-- > 0;) {
            log_sum[size] = combine(log_sum, last, own_sum, more, size, true);
            log_largest[size] = combine(log_largest, last, own_largest, more, size, false);
        }
        last += more;
    }
}

/* Returns the most that the free terms' costs can add to a log weight. */
static double take_stock(const vs_tree *tree, const vs_node *node, stock *stocks)
{
    const vs_heredity *heredity = &tree->problem->heredity;
    for (size_t order = 0; order < heredity->orders; order++)
        stocks[order] = (stock){.count = vs_own_counts(tree, node)[order]};

    double log_bonus = 0;
    for (size_t i = 0; i < node->free_terms; i++) {
        const size_t term = node->free.terms[i];
        stock *own = &stocks[heredity->order[term]];
        if (node->tied_terms == 0 || vs_parents_allow(heredity, term, tree->present))
            own->allowed++;
        else
            own->waiting++;
        if (vs_term_cost(tree->problem, term) < 0)
            log_bonus -= vs_term_cost(tree->problem, term);
    }
    return log_bonus;
}

static uint64_t key_of(const stock *stocks, size_t orders)
{
    uint64_t key = VS_EMPTY_HASH;
    for (const stock *own = stocks; own < stocks + orders; own++) {
        const size_t counts[] = {own->count.chosen, own->count.allowed, own->allowed, own->waiting};
        key = vs_hash_list(key, counts, sizeof counts / sizeof *counts);
    }
    return key;
}

static bool reserve(vs_order_bounder *bounder)
{
    vs_job *job = bounder->tree->job;
    if (!bounder->keys) {
        bounder->places = REMEMBERED_DOUBLES / (2 * bounder->stride);
        bounder->keys = VS_NEW(job, uint64_t, bounder->places);
        bounder->remembered = VS_NEW(job, double, REMEMBERED_DOUBLES);
        bounder->scratch = VS_NEW(job, double, 2 * bounder->stride);
    }
    return vs_job_status(job) == VS_OK;
}

vs_set_bounds vs_bound_by_order(vs_order_bounder *bounder, const vs_node *node)
{
    if (!reserve(bounder))
        return (vs_set_bounds){0};
    const size_t orders = bounder->tree->problem->heredity.orders;
    stock stocks[VS_MAX_ORDERS];
    const double log_bonus = take_stock(bounder->tree, node, stocks);

    const uint64_t key = key_of(stocks, orders);
    const size_t place = key % bounder->places;
    double *log_sum = bounder->remembered + 2 * place * bounder->stride;
    double *log_largest = log_sum + bounder->stride;
    if (bounder->keys[place] != key) {
        bound_all_orders(bounder, stocks, orders, log_sum, log_largest);
        bounder->keys[place] = key;
    }
    return (vs_set_bounds){log_sum, log_bonus, log_largest};
}
