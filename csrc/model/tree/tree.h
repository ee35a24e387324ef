/* The tree of models. Each node decides one term: first with it, then without.
 *
 * A node holds the triangle of its *free* (undecided) columns and the response, with the included
 * columns projected out, in square-root-free form: a pivot and unit multipliers for each row.
 * Position 0 is the response and the next term has the highest positions, so including it only
 * shortens the triangle. Excluding it is a rank-one update for each of its rows, by Gentleman's
 * (1973) rotations. Pivot 0 is the Q of the node's largest model; updates only add squares to it,
 * so it keeps the accuracy of QR however deep the tree is. A term that overlaps with the included
 * ones comes in without its aliased columns, which are excluded instead. */
#ifndef VS_MODEL_TREE_TREE_H
#define VS_MODEL_TREE_TREE_H

#include "model/overlap.h"

/* Every pivot starts from this, as in a ridge regression far below rounding. Singular designs then
 * need no special case: nothing is divided by zero, and no weight can underflow. */
#define VS_RIDGE 1e-44

/* To be decided sooner, a term must win by more than rounding, so that machines agree on orders. */
#define VS_CLEAR_WIN (1 + 1e-6)
#define VS_NO_GAIN 1e-18

typedef struct {
    size_t *terms;   /* the free ones; the last is decided next */
    size_t *columns; /* of z, by position */
    double *pivots;  /* by position */
    double *rows;    /* row i has multipliers for positions 0 to i - 1, at vs_row_start(i) */
} vs_triangle;

/* Rows are padded with zeros to whole vectors. This is the room for positions 0 to `last`. */
static inline size_t vs_padded_row(size_t last)
{
    return (last / VS_MAX_LANES + 1) * VS_MAX_LANES;
}

static inline size_t vs_row_start(size_t position)
{
    const size_t blocks = (position - 1) / VS_MAX_LANES;
    const size_t rest = (position - 1) % VS_MAX_LANES;
    return VS_MAX_LANES * (blocks + 1) * (VS_MAX_LANES * blocks / 2 + rest);
}

typedef struct {
    vs_triangle free;
    size_t free_terms, free_columns;
    size_t tied_terms; /* decisions to go before heredity and the prior leave all the rest alike */
    bool may_overlap;  /* a model below may have more aliased columns than the node's own */
    size_t size, columns; /* of what is included; the columns are its rank */
    size_t aliased;
    double cost;    /* of the included terms, with dilution but not the prior by order */
    size_t depth;   /* decisions so far */
    bool new_model; /* the included or the free terms differ by more than an exclusion */
} vs_node;

/* One step of a path from the root. */
typedef struct {
    bool reordered, included;
} vs_step;

/* One for each thread. Memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_problem *problem;
    vs_node root;
    bool checks_rank;
    size_t *included;   /* the terms of the node being visited, in the order they came in */
    vs_node *ancestors; /* the node at which each came in */
    vs_step *path;      /* the decisions that led to it */
    vs_triangle *levels, spare;
    vs_triangle *without_aliased; /* by size: an ancestor's triangle, if its term overlapped */
    const bool *may_be_redundant; /* by term */
    vs_alias_counter aliases;
    vs_order_count *order_counts; /* under the prior by order: by size, then order */
    bool *present;
    double *moving_row;
    double *scratch;
    size_t work;
} vs_tree;

/* What to do after visiting a node: leave it, enter its children, or do so in a new order. */
typedef enum { VS_TURN_BACK, VS_GO_ON, VS_REORDER } vs_verdict;

/* It must turn back when there are no free terms. A failure goes into the job. */
typedef vs_verdict vs_visitor(void *data, vs_tree *tree, const vs_node *node);

/* The root, for terms decided in the given order. */
vs_status vs_tree_root(vs_job *job, const vs_problem *problem, const size_t *order, size_t count,
                       vs_node *root);

/* `may_be_redundant` is from vs_flag_redundant_terms, or NULL if no terms overlap. */
vs_status vs_tree_start(vs_job *job, const vs_problem *problem, const vs_node *root,
                        const bool *may_be_redundant, vs_tree *tree);

/* Visits the subtree that the first `depth` decisions of `path` lead to. Subtrees that are singular
 * or break heredity are never entered, and a node with no room for more terms has none free. */
vs_status vs_walk(vs_tree *tree, const vs_step *path, size_t depth, vs_visitor *visit, void *data);

/* The Q of the node's smallest model. */
double vs_own_q(const vs_node *node);

/* Under the prior by order, the counts of the node's smallest model. */
static inline const vs_order_count *vs_own_counts(const vs_tree *tree, const vs_node *node)
{
    return tree->order_counts + node->size * tree->problem->heredity.orders;
}

/* Fills cost[0] to cost[most] with the cost of the node's smallest model and so many free terms
 * more, leaving out those terms' own costs. If `most` is above 0, no free term may be tied. */
void vs_node_costs(const vs_tree *tree, const vs_node *node, size_t most, double *cost);

/* The triangle of the node's basis columns as well as its free ones, which keep their positions.
 * Row i has i multipliers and then its pivot, from element i (i + 1) / 2; element e goes to
 * packed[e * step], so that a vector lane can be filled. `columns` gets z's column by position. */
void vs_whole_triangle(const vs_tree *tree, const vs_node *node, double *packed, size_t step,
                       size_t *columns);

/* For tree.c: `to` = `from` with the row `moving` added at the given weight, on positions 0 to
 * `order`. The triangles may be the same; `moving` is used up. */
VS_DECLARE_PER_ISA(void, vs_add_row,
                   (const vs_triangle *from, vs_triangle *to, size_t order, double *moving,
                    double weight));

#endif
