/* Worker threads. They live only inside vs_parallel, so unloading the module and fork are safe. */
#ifndef VS_BASE_THREADS_H
#define VS_BASE_THREADS_H

#include "base/job.h"

enum { VS_MAX_THREADS = 1024 };

/* `worker` is below job->threads, and no two running tasks share it: use it to pick scratch
 * space. Which worker gets a task is arbitrary, so results must depend on `task` alone. */
typedef vs_status vs_task(void *data, size_t task, size_t worker);

/* Runs tasks 0 to count - 1, starting them in order, until all are done or one fails. With one
 * task, one thread, or no thread to be had, they run on the calling thread. So do those that a
 * worker starts: threads never nest. */
vs_status vs_parallel(vs_job *job, size_t count, vs_task *run, void *data);

/* Runs `call` on the thread that started the job, and waits for it. */
void vs_on_calling_thread(vs_job *job, void (*call)(void *), void *data);

/* The processors that this process may run on. */
size_t vs_processor_count(void);

#endif
