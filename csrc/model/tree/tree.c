#include "model/tree/tree.h"

#include <math.h>
#include <string.h>

#include "model/tree/gather.h"
#include "model/tree/reorder.h"

enum { WORK_PER_POLL = 1 << 16 };

/* Gives an empty triangle its memory, with room for the root's. */
static bool reserve(vs_job *job, const vs_node *root, vs_triangle *triangle)
{
    if (triangle->rows)
        return true;
    const size_t side = vs_padded_row(root->free_columns);
    const size_t area = vs_row_start(root->free_columns + 1);
    double *memory = vs_alloc(job, area + 3 * side, sizeof *memory);
    if (memory)
        *triangle = (vs_triangle){.rows = memory,
                                  .pivots = memory + area,
                                  .columns = (size_t *)(memory + area + side),
                                  .terms = (size_t *)(memory + area + 2 * side)};
    return memory != NULL;
}

/* Whether the free term at `place` must be decided before those after it can form a stub. Under
 * the prior by order, a stub's terms have one order, so that only their number matters. */
static bool is_tied(const vs_problem *problem, const size_t *terms, size_t place)
{
    const vs_heredity *heredity = &problem->heredity;
    if (problem->by_order && heredity->order[terms[place]] != heredity->order[terms[0]])
        return true;
    if (!vs_has_children(heredity, terms[place]))
        return false;
    for (size_t later = 0; later < place; later++)
        if (vs_is_parent_of(heredity, terms[place], terms[later]))
            return true;
    return false;
}

static size_t count_tied(const vs_problem *problem, const vs_node *node)
{
    for (size_t place = 0; place < node->free_terms; place++)
        if (is_tied(problem, node->free.terms, place))
            return node->free_terms - place;
    return 0;
}

static bool has_small_pivot(const vs_problem *problem, const vs_node *node, size_t position)
{
    return node->free.pivots[position] <= problem->min_pivot[node->free.columns[position]];
}

/* A new overlap takes a dependency among the free columns, and a free term that may overlap. */
static bool can_overlap(const vs_problem *problem, const vs_node *node)
{
    bool has_term = false;
    for (size_t i = 0; i < node->free_terms; i++)
        has_term |= vs_may_overlap(problem, node->free.terms[i]);
    for (size_t position = 1; has_term && position <= node->free_columns; position++)
        if (has_small_pivot(problem, node, position))
            return true;
    return false;
}

vs_status vs_tree_root(vs_job *job, const vs_problem *problem, const size_t *order, size_t count,
                       vs_node *root)
{
    *root = (vs_node){.free_terms = count, .new_model = true};
    for (size_t i = 0; i < count; i++)
        root->free_columns += vs_term_width(problem, order[i]);
    const size_t top = root->free_columns;
    double *moving = VS_NEW(job, double, vs_padded_row(top));
    if (!reserve(job, root, &root->free))
        return vs_job_status(job);
    root->free.columns[0] = vs_response_column(problem);
    for (size_t i = 0, position = top; i < count; i++) {
        root->free.terms[count - 1 - i] = order[i];
        for (size_t j = problem->first_column[order[i]]; j < problem->first_column[order[i] + 1];
             j++) {
            root->free.pivots[position] = VS_RIDGE;
            root->free.columns[position--] = j;
        }
    }
    root->tied_terms = count_tied(problem, root);
    for (size_t row = 0; row < problem->z.rows; row++) {
        for (size_t position = 0; position <= top; position++)
            moving[position] = *vs_at(problem->z, row, root->free.columns[position]);
        VS_DISPATCH(job->isa, vs_add_row)(&root->free, &root->free, top, moving, 1);
        VS_TRY(vs_poll(job));
    }
    root->may_overlap = can_overlap(problem, root);
    return VS_OK;
}

vs_status vs_tree_start(vs_job *job, const vs_problem *problem, const vs_node *root,
                        const bool *may_be_redundant, vs_tree *tree)
{
    const size_t d = problem->terms;
    const size_t orders = problem->by_order ? problem->heredity.orders : 0;
    *tree = (vs_tree){.job = job,
                      .problem = problem,
                      .root = *root,
                      .checks_rank = !vs_allows_saturation(problem),
                      .included = VS_NEW(job, size_t, d),
                      .ancestors = VS_NEW(job, vs_node, d),
                      .path = VS_NEW(job, vs_step, d),
                      .scratch =
                          VS_NEW(job, double, VS_REORDER_ARRAYS *vs_padded_row(problem->z.columns)),
                      .levels = VS_NEW(job, vs_triangle, d + 1),
                      .without_aliased = VS_NEW(job, vs_triangle, may_be_redundant ? d : 0),
                      .may_be_redundant = may_be_redundant,
                      .aliases = {.fit = {.job = job, .problem = problem}},
                      .order_counts = vs_alloc(job, d + 1, orders * sizeof(vs_order_count)),
                      .present = VS_NEW(job, bool, d),
                      .moving_row = VS_NEW(job, double, vs_padded_row(root->free_columns))};
    return vs_job_status(job);
}

double vs_own_q(const vs_node *node)
{
    double q = node->free.pivots[0];
    for (size_t i = 1; i <= node->free_columns; i++) {
        const double multiplier = node->free.rows[vs_row_start(i)];
        q += node->free.pivots[i] * multiplier * multiplier;
    }
    return q;
}

static size_t next_term(const vs_node *node)
{
    return node->free.terms[node->free_terms - 1];
}

void vs_node_costs(const vs_tree *tree, const vs_node *node, size_t most, double *cost)
{
    const vs_by_order *prior = tree->problem->by_order;
    for (size_t added = 0; added <= most; added++)
        cost[added] = node->cost;
    if (!prior)
        return;

    const size_t free_order = most > 0 ? prior->heredity.order[next_term(node)] : SIZE_MAX;
    for (size_t order = 0; order < prior->heredity.orders; order++) {
        vs_order_count count = vs_own_counts(tree, node)[order];
        for (size_t added = 0; added <= most; added++) {
            cost[added] -= vs_order_log_mass(prior, order, count);
            count.chosen += order == free_order;
        }
    }
}

static void advance(vs_tree *tree, vs_node *node, bool included)
{
    node->free_columns -= vs_term_width(tree->problem, next_term(node));
    node->free_terms--;
    node->tied_terms -= node->tied_terms > 0;
    node->new_model = included || tree->path[node->depth].reordered;
    tree->path[node->depth++].included = included;
}

/* Excludes the next term's aliased columns, in a copy of the node's triangle, and marks their rows
 * with a pivot of 0. Returns how many columns are left. */
static size_t exclude_aliased(vs_tree *tree, vs_node *node)
{
    vs_triangle *copy = &tree->without_aliased[node->size];
    if (!reserve(tree->job, &tree->root, copy))
        return 0;
    const size_t top = node->free_columns;
    memcpy(copy->rows, node->free.rows, vs_row_start(top + 1) * sizeof(double));
    memcpy(copy->pivots, node->free.pivots, (top + 1) * sizeof(double));
    node->free.rows = copy->rows;
    node->free.pivots = copy->pivots;

    const size_t width = vs_term_width(tree->problem, next_term(node));
    size_t rank = width;
    for (size_t i = top; i > top - width; i--) {
        if (!has_small_pivot(tree->problem, node, i))
            continue;
        memcpy(tree->moving_row, copy->rows + vs_row_start(i),
               vs_padded_row(i - 1) * sizeof(double));
        VS_DISPATCH(tree->job->isa, vs_add_row)
        (copy, copy, i - 1, tree->moving_row, copy->pivots[i]);
        copy->pivots[i] = 0;
        rank--;
    }
    return rank;
}

/* Whether a term would be redundant once the next one came in, with so many aliased columns. */
static bool makes_redundant(vs_tree *tree, const vs_node *node, size_t aliased)
{
    bool is_possible = tree->may_be_redundant[next_term(node)];
    for (size_t i = 0; i < node->size; i++)
        is_possible |= tree->may_be_redundant[tree->included[i]];
    if (!is_possible)
        return false;

    /* A failure is in the job, where the walk finds it. */
    size_t explained = VS_REDUNDANT;
    (void)vs_count_aliased(&tree->aliases, tree->included, node->size, next_term(node), &explained);
    return explained != node->aliased + aliased;
}

/* The rank that the next term adds, or 0 if no model with mass holds it and the included ones. The
 * node may get another triangle, which serves only for including the term. */
static size_t admit_next(vs_tree *tree, vs_node *node)
{
    const vs_problem *problem = tree->problem;
    const size_t width = vs_term_width(problem, next_term(node));
    bool is_independent = true;
    for (size_t i = node->free_columns; tree->checks_rank && i > node->free_columns - width; i--)
        is_independent &= !has_small_pivot(problem, node, i);
    if (is_independent)
        return node->columns + width <= problem->max_columns ? width : 0;
    if (!vs_may_overlap(problem, next_term(node)))
        return 0;

    const size_t rank = exclude_aliased(tree, node);
    if (rank == 0 || node->columns + rank > problem->max_columns)
        return 0;
    return makes_redundant(tree, node, width - rank) ? 0 : rank;
}

static void count_orders(vs_tree *tree, const vs_node *node, size_t term)
{
    const vs_heredity *heredity = &tree->problem->heredity;
    vs_order_count *counts = tree->order_counts + (node->size + 1) * heredity->orders;
    memcpy(counts, vs_own_counts(tree, node), heredity->orders * sizeof *counts);
    vs_flip_order_counts(heredity, term, tree->present, counts);
}

/* What the next term's columns add to a model's cost, under dilution. */
static double dilution_of_next(const vs_problem *problem, const vs_node *node)
{
    double log_determinant = 0;
    for (size_t i = 0; i < vs_term_width(problem, next_term(node)); i++)
        log_determinant += log(node->free.pivots[node->free_columns - i]);
    return -problem->dilution * log_determinant;
}

/* The child that includes the next term, which adds that rank. The term is left marked present. */
static vs_node with_next(vs_tree *tree, const vs_node *node, size_t rank)
{
    const size_t term = next_term(node);
    if (tree->problem->by_order)
        count_orders(tree, node, term);
    tree->present[term] = true;
    tree->included[node->size] = term;

    vs_node child = *node;
    advance(tree, &child, true);
    child.size++;
    child.columns += rank;
    child.aliased += vs_term_width(tree->problem, term) - rank;
    child.cost += vs_term_cost(tree->problem, term);
    if (vs_is_diluted(tree->problem))
        child.cost += dilution_of_next(tree->problem, node);
    return child;
}

/* A node shares its parent's triangle until its first exclusion. From then on it has the one kept
 * for its size, which no ancestor is using, and changes that in place. */
static void exclude_next(vs_tree *tree, vs_node *node)
{
    vs_triangle *own = &tree->levels[node->size];
    const vs_triangle old = node->free;
    const size_t top = node->free_columns;
    advance(tree, node, false);
    for (size_t i = top; i > node->free_columns; i--) {
        memcpy(tree->moving_row, old.rows + vs_row_start(i),
               vs_padded_row(node->free_columns) * sizeof(double));
        VS_DISPATCH(tree->job->isa, vs_add_row)
        (i == top ? &old : own, own, node->free_columns, tree->moving_row, old.pivots[i]);
    }
    node->free.pivots = own->pivots;
    node->free.rows = own->rows;
}

/* The node's triangle becomes the one just built in the spare. */
static void adopt_spare(vs_tree *tree, vs_node *node)
{
    node->free = tree->spare;
    tree->spare = tree->levels[node->size];
    tree->levels[node->size] = node->free;
}

/* Lists the free terms and columns that heredity still allows. */
static vs_node without_orphans(vs_tree *tree, const vs_node *node)
{
    const vs_problem *problem = tree->problem;
    vs_node rest = *node;
    rest.free = tree->spare;
    rest.free_terms = rest.free_columns = 0;
    rest.free.columns[0] = node->free.columns[0];
    for (size_t i = node->free_terms; i-- > 0;)
        tree->present[node->free.terms[i]] =
            vs_parents_allow(&problem->heredity, node->free.terms[i], tree->present);
    for (size_t i = 0; i < node->free_terms; i++) {
        const size_t term = node->free.terms[i];
        if (!tree->present[term])
            continue;
        tree->present[term] = false;
        rest.free.terms[rest.free_terms++] = term;
        for (size_t j = problem->first_column[term + 1]; j-- > problem->first_column[term];)
            rest.free.columns[++rest.free_columns] = j;
    }
    return rest;
}

/* Takes out the free terms whose parents have been excluded, wherever they stand. Working upwards,
 * a row that stays is copied, and one that goes is added to those below it. */
static void drop_orphans(vs_tree *tree, vs_node *node)
{
    if (!reserve(tree->job, &tree->root, &tree->spare))
        return;
    vs_node rest = without_orphans(tree, node);
    if (rest.free_terms == node->free_terms)
        return;
    vs_triangle *kept = &rest.free;
    kept->pivots[0] = node->free.pivots[0];
    for (size_t i = 1, filled = 0; i <= node->free_columns; i++) {
        const bool stays =
            filled < rest.free_columns && node->free.columns[i] == kept->columns[filled + 1];
        double *row = stays ? kept->rows + vs_row_start(filled + 1) : tree->moving_row;
        memset(row, 0, vs_padded_row(filled) * sizeof *row);
        vs_gather_row(tree, &node->free, i, kept->columns, filled + 1, row, 1);
        if (stays)
            kept->pivots[++filled] = node->free.pivots[i];
        else
            VS_DISPATCH(tree->job->isa, vs_add_row)(kept, kept, filled, row, node->free.pivots[i]);
    }
    adopt_spare(tree, &rest);
    rest.tied_terms = count_tied(tree->problem, &rest);
    rest.new_model = true;
    *node = rest;
}

static vs_status reorder(vs_tree *tree, vs_node *node)
{
    if (reserve(tree->job, &tree->root, &tree->spare)) {
        VS_DISPATCH(tree->job->isa, vs_reorder)(tree, node, &tree->spare);
        adopt_spare(tree, node);
    }
    return vs_poll(tree->job);
}

typedef struct {
    const vs_step *path;
    size_t depth;
    vs_visitor *visit;
    void *data;
} walk;

static vs_status descend(vs_tree *tree, const walk *route, vs_node node);

static vs_status descend_with_next(vs_tree *tree, const walk *route, const vs_node *node)
{
    vs_node *parent = &tree->ancestors[node->size];
    *parent = *node;
    const size_t rank = admit_next(tree, parent);
    if (rank == 0)
        return vs_job_status(tree->job);
    const vs_status status = descend(tree, route, with_next(tree, parent, rank));
    tree->present[next_term(node)] = false;
    return status;
}

static vs_status move_past_next(vs_tree *tree, vs_node *node)
{
    if (!reserve(tree->job, &tree->root, &tree->levels[node->size]))
        return vs_job_status(tree->job);
    const bool was_tied = node->tied_terms > 0;
    exclude_next(tree, node);
    if (was_tied)
        drop_orphans(tree, node);

    tree->work += 256 + node->free_columns * node->free_columns;
    if (tree->work < WORK_PER_POLL)
        return vs_job_status(tree->job);
    tree->work = 0;
    return vs_poll(tree->job);
}

/* Along the walk's given path the verdicts are those recorded; below it, the visitor's. */
static vs_verdict verdict_on(vs_tree *tree, const walk *route, const vs_node *node)
{
    if (node->depth >= route->depth)
        return route->visit(route->data, tree, node);
    return route->path[node->depth].reordered ? VS_REORDER : VS_GO_ON;
}

/* Inclusions recurse, and exclusions loop. */
static vs_status descend(vs_tree *tree, const walk *route, vs_node node)
{
    const vs_problem *problem = tree->problem;
    double q = 0;
    if (node.size == problem->max_terms || node.columns == problem->max_columns) {
        q = vs_own_q(&node);
        node.free.pivots = &q;
        node.free_terms = node.free_columns = node.tied_terms = 0;
    }
    for (;;) {
        node.may_overlap = node.may_overlap && can_overlap(problem, &node);
        node.new_model |= node.depth == route->depth;
        const vs_verdict verdict = verdict_on(tree, route, &node);
        if (verdict == VS_TURN_BACK)
            return vs_job_status(tree->job);
        tree->path[node.depth].reordered = verdict == VS_REORDER;
        if (verdict == VS_REORDER)
            VS_TRY(reorder(tree, &node));

        if (node.depth >= route->depth)
            VS_TRY(descend_with_next(tree, route, &node));
        else if (route->path[node.depth].included)
            return descend_with_next(tree, route, &node);
        VS_TRY(move_past_next(tree, &node));
    }
}

vs_status vs_walk(vs_tree *tree, const vs_step *path, size_t depth, vs_visitor *visit, void *data)
{
    return descend(tree, &(walk){path, depth, visit, data}, tree->root);
}
