/* How the core reports failure: every function that can fail returns one of these, and leaves
 * its explanation in the job (base/job.h). Nothing jumps, prints or aborts. */
#ifndef VS_BASE_STATUS_H
#define VS_BASE_STATUS_H

typedef enum {
    VS_OK = 0,
    VS_NO_MEMORY, /* the host refused an allocation */
    VS_STOPPED,   /* the host asked the job to stop */
    VS_INVALID    /* the input cannot be used; the job's message says why */
} vs_status;

/* Returns from the calling function if `call` fails. The job owns all memory, so there is
 * nothing to clean up on the way out. */
#define VS_TRY(call)                         \
    do {                                     \
        const vs_status vs_outcome = (call); \
        if (vs_outcome != VS_OK)             \
            return vs_outcome;               \
    } while (0)

#endif
