#include "base/job.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/threads.h"

enum { ALIGNMENT = 64 };
static const double POLL_SECONDS = 0.005;

/* Sits just below the memory that the caller sees. */
typedef struct vs_block {
    struct vs_block *next, *previous;
    void *start;
    size_t bytes;
} block;

typedef struct {
    vs_job *job;
    size_t bytes;
    void *memory;
} request;

void vs_job_start(vs_job *job, vs_host host)
{
    *job = (vs_job){.host = host, .threads = 1, .isa = vs_best_isa()};
    job->next_poll = vs_now() + POLL_SECONDS;
}

static void acquire_block(void *data)
{
    request *wanted = data;
    vs_job *job = wanted->job;
    const size_t bytes = wanted->bytes + sizeof(block) + ALIGNMENT;
    char *start = job->host.allocate(job->host.data, bytes);
    if (!start)
        return;
    char *memory = start + sizeof(block);
    memory += -(uintptr_t)memory % ALIGNMENT;
    block *header = (block *)(void *)memory - 1;
    *header = (block){.next = job->blocks, .start = start, .bytes = bytes};
    if (job->blocks)
        job->blocks->previous = header;
    job->blocks = header;
    job->bytes += bytes;
    wanted->memory = memory;
}

static void release_block(void *data)
{
    const request *unwanted = data;
    vs_job *job = unwanted->job;
    const block header = *((block *)unwanted->memory - 1);
    *(header.previous ? &header.previous->next : &job->blocks) = header.next;
    if (header.next)
        header.next->previous = header.previous;
    job->bytes -= header.bytes;
    job->host.release(job->host.data, header.start, header.bytes);
}

/* Copies `from`, or zeros if that is NULL. Touching fresh pages is slow enough that a large block
 * needs polls along the way. */
static vs_status fill(vs_job *job, char *memory, const char *from, size_t bytes)
{
    const size_t piece = (size_t)1 << 22;
    for (size_t done = 0; done < bytes; done += piece) {
        const size_t length = bytes - done < piece ? bytes - done : piece;
        if (done > 0)
            VS_TRY(vs_poll(job));
        if (from)
            memcpy(memory + done, from + done, length);
        else
            memset(memory + done, 0, length);
    }
    return VS_OK;
}

void *vs_alloc(vs_job *job, size_t count, size_t size)
{
    request wanted = {.job = job};
    if (vs_job_status(job) != VS_OK)
        return NULL;
    if (!__builtin_mul_overflow(count, size, &wanted.bytes) && wanted.bytes < PTRDIFF_MAX / 2)
        vs_on_calling_thread(job, acquire_block, &wanted);
    if (!wanted.memory) {
        vs_job_record(job, VS_NO_MEMORY);
        return NULL;
    }
    return fill(job, wanted.memory, NULL, wanted.bytes) == VS_OK ? wanted.memory : NULL;
}

void vs_free(vs_job *job, void *memory)
{
    if (memory)
        vs_on_calling_thread(job, release_block, &(request){.job = job, .memory = memory});
}

void *vs_grow(vs_job *job, void *memory, size_t kept, size_t count, size_t size)
{
    void *larger = vs_alloc(job, count, size);
    if (!larger || fill(job, larger, memory, kept * size) != VS_OK)
        return NULL;
    vs_free(job, memory);
    return larger;
}

void vs_job_release(vs_job *job)
{
    while (job->blocks)
        vs_free(job, job->blocks + 1);
}

vs_status vs_job_record(vs_job *job, vs_status status)
{
    vs_status first = VS_OK;
    return atomic_compare_exchange_strong(&job->status, &first, status) ? status : first;
}

vs_status vs_fail(vs_job *job, const char *format, ...)
{
    vs_status first = VS_OK;
    if (!atomic_compare_exchange_strong(&job->status, &first, VS_INVALID))
        return first;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(job->message, sizeof job->message, format, arguments);
    va_end(arguments);
    return VS_INVALID;
}

void vs_job_ask_host(vs_job *job)
{
    if (vs_job_status(job) != VS_OK || vs_now() < job->next_poll)
        return;
    if (job->host.should_stop(job->host.data))
        vs_job_record(job, VS_STOPPED);
    job->next_poll = vs_now() + POLL_SECONDS;
}

vs_status vs_poll(vs_job *job)
{
    /* While a team works, the calling thread does nothing but ask. */
    if (!job->team)
        vs_job_ask_host(job);
    return vs_job_status(job);
}

double vs_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
