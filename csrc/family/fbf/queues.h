/* The models of stubs under FBF, scored a leaf of a batch at a time, for *.simd.c files. */
#ifndef VS_FAMILY_FBF_QUEUES_H
#define VS_FAMILY_FBF_QUEUES_H

#include "family/fbf/lanes.h"
#include "family/stubs/batch.h"

#define vs_start_fbf_queues VS_PER_ISA(vs_start_fbf_queues)
#define vs_queue_fbf_stub VS_PER_ISA(vs_queue_fbf_stub)

/* Lanes cost as much as the largest, so stubs wait with others that include as many columns. A
 * design with more columns than this has one queue, to bound the memory. */
enum { VS_FBF_QUEUES = 64 };

typedef struct {
    size_t size;
    double cost;
    size_t *terms;
    size_t *columns; /* of z, in the order of the lane's results */
} vs_fbf_leaf;

/* Its models are all saturated, or none is. A lane in use may hold none, and score -infinity. */
typedef struct {
    vs_fbf_lanes lanes;
    vs_fbf_leaf leaf[VS_LANES];
} vs_fbf_batch;

typedef vs_status vs_fbf_process(void *data, const vs_fbf_batch *scored);

/* One for each thread. Its memory belongs to the job. */
typedef struct {
    const vs_pass *pass;
    vs_fbf_process *process;
    void *data;
    vs_queues stubs[VS_FBF_QUEUES];
    vs_fbf_batch unsaturated, saturated;
    vs_vec *scratch;     /* a triangle for each level of a stub */
    const vs_vec **rows; /* by position in a stub's triangle: see fbf_queues.simd.c */
    size_t *places;
} vs_fbf_queues;

vs_status vs_start_fbf_queues(const vs_pass *pass, vs_fbf_process *process, void *data,
                              vs_fbf_queues *queues);

/* A NULL stub says that all must now be processed. */
vs_status vs_queue_fbf_stub(vs_fbf_queues *queues, const vs_tree *tree, const vs_node *stub);

#endif
