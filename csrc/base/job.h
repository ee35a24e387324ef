/* A job is one call into the core: its memory, its threads, its first failure, and its line to
 * the host. The job owns every block allocated through it, and vs_job_release frees what is left.
 *
 * Any thread of the job may call the functions below. The host's callbacks run only on the thread
 * that started the job. */
#ifndef VS_BASE_JOB_H
#define VS_BASE_JOB_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/isa.h"
#include "base/status.h"

typedef struct {
    void *(*allocate)(void *data, size_t bytes); /* NULL on failure */
    void (*release)(void *data, void *block, size_t bytes);
    bool (*should_stop)(void *data);
    void *data;
} vs_host;

typedef struct vs_job {
    vs_host host;
    size_t threads; /* at least 1 */
    vs_isa isa;
    size_t bytes;            /* held now */
    _Atomic double progress; /* the share of the work done, for the host to show */
    _Atomic vs_status status;
    char message[400]; /* of a VS_INVALID status */
    double next_poll;
    struct vs_block *blocks;
    struct vs_team *team; /* while workers run */
} vs_job;

void vs_job_start(vs_job *job, vs_host host);
void vs_job_release(vs_job *job); /* idempotent */

/* Zeroed memory for `count` items, aligned for any vector. On failure the result is NULL and the
 * job has failed, so a run of allocations needs one VS_TRY(vs_job_status(job)) at its end. */
void *vs_alloc(vs_job *job, size_t count, size_t size);
void vs_free(vs_job *job, void *memory); /* optional; NULL is allowed */
#define VS_NEW(job, type, count) ((type *)vs_alloc((job), (count), sizeof(type)))

/* Moves the first `kept` items to a new block of `count`, and frees the old one. On failure the
 * result is NULL and the old block stays. */
void *vs_grow(vs_job *job, void *memory, size_t kept, size_t count, size_t size);

/* VS_OK, or the job's first failure. */
static inline vs_status vs_job_status(vs_job *job)
{
    return atomic_load_explicit(&job->status, memory_order_relaxed);
}

/* Fails the job with VS_INVALID and a message for the user. */
vs_status vs_fail(vs_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Gives the host its chance to stop the job. Long loops call this every millisecond or so; a call
 * costs about 30 ns. */
vs_status vs_poll(vs_job *job);

static inline void vs_set_progress(vs_job *job, double share)
{
    atomic_store_explicit(&job->progress, share, memory_order_relaxed);
}

/* Seconds on a clock that never steps back. */
double vs_now(void);

/* For base/threads.c: records a failure unless there is one already, and asks the host. */
vs_status vs_job_record(vs_job *job, vs_status status);
void vs_job_ask_host(vs_job *job);

#endif
