/* The seam: all that the searches and the posterior know of a likelihood and its coefficient prior.
 *
 * A family must score models and give one model's posterior. It may also offer quicker ways to
 * score many related models, one for the samplers (family/neighbours.h) and one for the exact
 * search (family/subtrees.h). A search that finds neither falls back on `log_bf`. */
#ifndef VS_FAMILY_FAMILY_H
#define VS_FAMILY_FAMILY_H

#include "family/member.h"
#include "family/neighbours.h"
#include "family/subtrees.h"

/* Made for one job and one problem. Its memory, and that of its scratch space, belongs to the job.
 */
typedef struct vs_family {
    const void *data; /* the family's own */

    /* Makes one thread's scratch space, which every other function takes first. `shared` is NULL,
     * or in a sampler what `prepare` or neighbours->prepare made. */
    vs_status (*start)(vs_job *job, const vs_problem *problem, const void *shared, void **scratch);

    /* Optional, for a family without neighbours. Makes what the threads of one sampler share. */
    vs_status (*prepare)(vs_job *job, const vs_problem *problem, const void **shared);

    /* Optional. Frees the bulk of the scratch space before the job ends. */
    void (*finish)(void *scratch);

    /* The log Bayes factors of up to VS_MAX_LANES models against the null model; -infinity for one
     * without mass. Each is a function of its model alone, to rounding. */
    vs_status (*log_bf)(void *scratch, const vs_model *models, size_t count, double *log_bf);

    /* Optional, for a family without neighbours. Fills, by term, roughly what adding it to the
     * model would gain in log likelihood over chance, for far less than log_bf takes. The model's
     * terms are in no order, and their own places mean nothing. */
    vs_status (*screen)(void *scratch, vs_model model, double *promise);

    /* Fills a member that was placed for the model, and the posterior of its shrinkage. A search
     * gave the model mass, so this must answer even if, taking the columns in another order, it
     * finds the model just past the edge of being singular. */
    vs_status (*posterior)(void *scratch, vs_model model, vs_member *member,
                           vs_shrinkage *shrinkage);

    /* Optional, where a model's mean slopes are a multiple of its least-squares ones: a floor under
     * that multiple, for a model of this rank and Q. */
    vs_status (*least_multiple)(void *scratch, size_t rank, double q, double *multiple);

    /* Optional, where z's Q says nothing of a model's fit: twice its gain in maximised log
     * likelihood over the null model. */
    vs_status (*deviance)(void *scratch, vs_model model, double *deviance);

    /* Optional, in a sampler: a model's log determinant (model/dilution.h), quicker than by QR. */
    vs_status (*log_determinant)(void *scratch, vs_model model, double *log_determinant);

    const vs_neighbours *neighbours; /* or NULL */
    const vs_subtrees *subtrees;     /* or NULL */

    bool scores_by_rank;     /* terms may overlap (model/overlap.h) */
    bool slopes_use_degrees; /* of freedom (family/degrees.h) */
    bool has_known_scale;    /* slopes are normal, and members have a null part (family/member.h) */

    /* Rough figures for planning. They are constants, so that every machine makes the same plan. */
    size_t batch;             /* the models that log_bf scores for the price of one */
    double model_nanoseconds; /* for log_bf to score one typical model */
} vs_family;

/* The family's own, or else ones that score a model at a time. */
const vs_subtrees *vs_subtrees_of(const vs_family *family);

#endif
