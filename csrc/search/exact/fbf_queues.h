/* The leaves of the tree under FBF, gathered into vector lanes and scored, for *.simd.c files. */
#ifndef VS_SEARCH_EXACT_FBF_QUEUES_H
#define VS_SEARCH_EXACT_FBF_QUEUES_H

#include "prior/fbf_lanes.h"
#include "search/exact/plan.h"

#define vs_queue_fbf_leaf VS_PER_ISA(vs_queue_fbf_leaf)
#define vs_flush_fbf_queues VS_PER_ISA(vs_flush_fbf_queues)

/* Models wait with others of as many columns. The large ones share a queue, to bound the memory,
 * and the saturated ones have the last. */
enum { VS_FBF_LARGE = 40, VS_FBF_SATURATED, VS_FBF_QUEUES };

typedef struct {
    size_t size;
    double cost;
    size_t *terms;
    size_t *positions; /* z's column at each position of the triangle */
} vs_fbf_leaf;

typedef struct {
    vs_fbf_lanes lanes;
    vs_fbf_leaf leaf[VS_LANES];
} vs_fbf_batch;

/* One for each thread. `process` gets each batch once it is scored. */
typedef struct {
    const vs_plan *plan;
    vs_status (*process)(void *data, const vs_fbf_batch *batch);
    void *data;
    vs_fbf_batch *batches[VS_FBF_QUEUES];
} vs_fbf_queues;

/* The leaf must have no free terms. One that is singular may never reach `process`. */
vs_status vs_queue_fbf_leaf(vs_fbf_queues *queues, const vs_tree *tree, const vs_node *leaf);
vs_status vs_flush_fbf_queues(vs_fbf_queues *queues);

#endif
