#include "family/glm/without_rows.h"

static vs_status refuse(vs_job *job, const vs_problem *problem, const void *shared, void **scratch)
{
    (void)problem;
    (void)shared;
    (void)scratch;
    return vs_fail(job, "outside the gaussian family this needs the rows, but the fit was saved "
                        "with data = false; give them again, as in fit:with{ data = ... }");
}

const vs_family vs_glm_without_rows = {.start = refuse,
                                       .scores_by_rank = true,
                                       .has_known_scale = true,
                                       .batch = 1,
                                       .model_nanoseconds = 1};
