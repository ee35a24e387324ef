#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

/* The calling thread does no task while workers run. It serves their requests, because the host's
 * allocator need not be thread-safe, and keeps asking the host whether to stop. */
typedef struct vs_team {
    vs_job *job;
    vs_task *run;
    void *data;
    size_t count;
    atomic_size_t next_task, next_worker;
    pthread_mutex_t lock; /* guards the fields below */
    pthread_cond_t changed;
    size_t finished;
    struct errand *errand;
} team;

typedef struct errand {
    void (*call)(void *);
    void *data;
    bool done;
} errand;

static void take_tasks(team *crew)
{
    const size_t worker = crew->next_worker++;
    while (vs_poll(crew->job) == VS_OK) {
        const size_t task = crew->next_task++;
        if (task >= crew->count)
            return;
        const vs_status status = crew->run(crew->data, task, worker);
        if (status != VS_OK)
            vs_job_record(crew->job, status);
    }
}

static void *work(void *data)
{
    team *crew = data;
    take_tasks(crew);
    pthread_mutex_lock(&crew->lock);
    crew->finished++;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

void vs_on_calling_thread(vs_job *job, void (*call)(void *), void *data)
{
    team *crew = job->team;
    if (!crew) {
        call(data);
        return;
    }
    errand mine = {.call = call, .data = data};
    pthread_mutex_lock(&crew->lock);
    while (crew->errand)
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->errand = &mine;
    pthread_cond_broadcast(&crew->changed);
    while (!mine.done)
        pthread_cond_wait(&crew->changed, &crew->lock);
    crew->errand = NULL;
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

static void wait_briefly(team *crew)
{
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += second / 100;
    until.tv_sec += until.tv_nsec / second;
    until.tv_nsec %= second;
    pthread_cond_timedwait(&crew->changed, &crew->lock, &until);
}

static void supervise(team *crew, size_t workers)
{
    pthread_mutex_lock(&crew->lock);
    while (crew->finished < workers) {
        if (crew->errand && !crew->errand->done) {
            crew->errand->call(crew->errand->data);
            crew->errand->done = true;
            pthread_cond_broadcast(&crew->changed);
        } else {
            wait_briefly(crew);
        }
        pthread_mutex_unlock(&crew->lock);
        vs_job_ask_host(crew->job);
        pthread_mutex_lock(&crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
}

/* Workers start with all signals blocked, so that the host's handlers run on its own threads. */
static size_t start_workers(team *crew, pthread_t *workers, size_t wanted)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    size_t started = 0;
    while (started < wanted && pthread_create(&workers[started], NULL, work, crew) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void run_on_workers(team *crew, size_t wanted)
{
    pthread_t workers[VS_MAX_THREADS];
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&crew->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&crew->lock, NULL);

    crew->job->team = crew;
    const size_t started = start_workers(crew, workers, wanted);
    supervise(crew, started);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i], NULL);
    crew->job->team = NULL;

    pthread_mutex_destroy(&crew->lock);
    pthread_cond_destroy(&crew->changed);
}

vs_status vs_parallel(vs_job *job, size_t count, vs_task *run, void *data)
{
    team crew = {.job = job, .run = run, .data = data, .count = count};
    const size_t wanted = job->threads < count ? job->threads : count;
    if (wanted > 1 && !job->team)
        run_on_workers(&crew, wanted);
    if (crew.next_worker == 0)
        take_tasks(&crew);
    return vs_job_status(job);
}

size_t vs_processor_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (size_t)CPU_COUNT(&allowed);
}
