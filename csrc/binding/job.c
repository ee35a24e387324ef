/* A job as a Lua value: its memory comes from the state's allocator, and it stops for Ctrl-C, the
 * host's limits and errors in a progress function. */
#include "base/quota.h"
#include "base/threads.h"
#include "binding/binding.h"
#include "binding/progress.h"

static const char JOB[] = "varsel.job";
static const char EMPTY_FUNCTION[] = "varsel.empty_function";
static const double PROGRESS_SECONDS = 0.1;
static const double QUOTA_SECONDS = 1;

enum { PROGRESS_FUNCTION = 1, RAISED_ERROR, USER_VALUES = RAISED_ERROR };

typedef enum { RUNNING, RAISED, INTERRUPTED, CANCELLED, OUT_OF_TIME, OUT_OF_ROOM } ending;

typedef struct {
    vs_job job; /* first, so that a pointer to it is a pointer to the whole */
    lua_State *L, *main_thread;
    int index; /* of this userdata on the stack of the running C function */
    vs_lua_state *state;
    lua_Hook hook_on_entry;
    double started, next_report;
    bool wants_bar, drew_bar;
    ending ending;
} lua_job;

static void *reallocate(const lua_job *self, void *block, size_t old_bytes, size_t bytes)
{
    void *allocator_data = NULL;
    const lua_Alloc allocator = lua_getallocf(self->L, &allocator_data);
    return allocator(allocator_data, block, old_bytes, bytes);
}

static void *try_to_allocate(lua_job *self, size_t bytes)
{
    if (!vs_lua_has_room(self->L, self->state, bytes))
        return NULL;
    void *block = reallocate(self, NULL, 0, bytes);
    self->state->job_bytes += block ? bytes : 0;
    return block;
}

/* Like Lua itself, collects garbage before giving up. */
static void *allocate(void *data, size_t bytes)
{
    lua_job *self = data;
    void *block = try_to_allocate(self, bytes);
    if (block)
        return block;
    self->state->callbacks++;
    lua_gc(self->L, LUA_GCCOLLECT);
    self->state->callbacks--;
    block = try_to_allocate(self, bytes);
    if (!block && self->ending == RUNNING && !vs_lua_has_room(self->L, self->state, bytes))
        self->ending = OUT_OF_ROOM;
    return block;
}

static void release(void *data, void *block, size_t bytes)
{
    const lua_job *self = data;
    reallocate(self, block, bytes, 0);
    self->state->job_bytes -= bytes;
}

/* Calls what is on the stack. An error is kept, to be raised once the core has returned. */
static void call_protected(lua_job *self, int arguments)
{
    if (lua_pcall(self->L, arguments, 0, 0) != LUA_OK) {
        lua_setiuservalue(self->L, self->index, RAISED_ERROR);
        self->ending = RAISED;
    }
}

static void report_progress(lua_job *self, double now)
{
    const double share = self->job.progress;
    self->next_report = now + PROGRESS_SECONDS;
    if (self->wants_bar)
        self->drew_bar |= vs_draw_progress(share, now - self->started);
    if (lua_getiuservalue(self->L, self->index, PROGRESS_FUNCTION) != LUA_TFUNCTION) {
        lua_pop(self->L, 1);
        return;
    }
    lua_pushnumber(self->L, share);
    call_protected(self, 1);
}

/* Ctrl-C in the lua program only sets a hook on the main thread. Running any Lua function there
 * fires it; from a coroutine, all we can see is that a hook has appeared. */
static void notice_interrupt(lua_job *self)
{
    lua_rawgetp(self->L, LUA_REGISTRYINDEX, EMPTY_FUNCTION);
    call_protected(self, 0);
    const lua_Hook hook = lua_gethook(self->main_thread);
    if (self->ending == RUNNING && self->L != self->main_thread && hook &&
        hook != self->hook_on_entry)
        self->ending = INTERRUPTED;
}

static bool should_stop(void *data)
{
    lua_job *self = data;
    const vs_limits *limits = &self->state->limits;
    const double now = vs_now();
    self->state->callbacks++;
    if (limits->cancelled && limits->cancelled(limits->cancelled_data))
        self->ending = CANCELLED;
    else if (limits->max_seconds > 0 && now - self->state->call_started > limits->max_seconds)
        self->ending = OUT_OF_TIME;
    else if (lua_checkstack(self->L, 3)) {
        notice_interrupt(self);
        if (self->ending == RUNNING && now >= self->next_report)
            report_progress(self, now);
    }
    self->state->callbacks--;
    return self->ending != RUNNING;
}

static void finish(lua_job *self)
{
    vs_job_release(&self->job);
    if (self->drew_bar)
        vs_erase_progress();
    self->drew_bar = false;
}

static int close_job(lua_State *L)
{
    lua_job *self = luaL_checkudata(L, 1, JOB);
    self->L = L; /* the coroutine that started the job may be gone */
    finish(self);
    return 0;
}

static const char *const ISA_NAMES[] = {"baseline", "avx2", "avx512", NULL};

/* A quota can change, but reading it takes as long as a small search. */
static size_t default_threads(const lua_job *self)
{
    vs_lua_state *state = self->state;
    if (self->started >= state->quota_expires) {
        state->processor_quota = vs_processor_quota("/proc/self");
        state->quota_expires = self->started + QUOTA_SECONDS;
    }
    return vs_least(vs_processor_count(), state->processor_quota);
}

static void set_threads(lua_job *self, size_t wanted)
{
    const size_t limit = self->state->limits.max_threads;
    self->job.threads = limit > 0 ? vs_least(wanted, limit) : wanted;
}

static void read_options(lua_State *L, int options, lua_job *self)
{
    const vs_limits *limits = &self->state->limits;
    if (vs_lua_has_field(L, options, "threads"))
        set_threads(self, vs_lua_size_field(L, options, "threads", 1, VS_MAX_THREADS));
    else
        set_threads(self, default_threads(self));
    if (vs_lua_has_field(L, options, "instruction_set")) {
        const vs_isa wanted = (vs_isa)vs_lua_choice_field(L, options, "instruction_set", ISA_NAMES);
        self->job.isa = wanted < self->job.isa ? wanted : self->job.isa;
    }
    lua_getfield(L, options, "progress");
    self->wants_bar = lua_isboolean(L, -1) && lua_toboolean(L, -1) && limits->allow_files;
    lua_setiuservalue(L, self->index, PROGRESS_FUNCTION);
}

vs_job *vs_lua_job(lua_State *L, int options)
{
    options = options ? lua_absindex(L, options) : 0;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    vs_lua_state *state = vs_lua_get_state(L);
    lua_job *self = lua_newuserdatauv(L, sizeof *self, USER_VALUES);
    *self = (lua_job){.L = L, .index = lua_gettop(L), .state = state, .started = vs_now()};
    vs_job_start(&self->job, (vs_host){allocate, release, should_stop, self});
    luaL_setmetatable(L, JOB);
    lua_toclose(L, -1);

    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    self->main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    self->hook_on_entry = lua_gethook(self->main_thread);
    if (options)
        read_options(L, options, self);
    /* Many short jobs in a row must notice a cancellation too. */
    self->job.next_poll = 0;
    vs_lua_check(&self->job, vs_poll(&self->job));
    return &self->job;
}

vs_job *vs_lua_threaded_job(lua_State *L)
{
    lua_job *self = (lua_job *)vs_lua_job(L, 0);
    set_threads(self, default_threads(self));
    return &self->job;
}

void vs_lua_check(vs_job *job, vs_status status)
{
    if (status == VS_OK)
        return;
    lua_job *self = (lua_job *)job;
    lua_State *L = self->L;
    finish(self); /* now, because a coroutine that dies closes nothing */
    if (vs_job_status(job) == VS_INVALID)
        vs_lua_fail(L, "%s", job->message);
    switch (self->ending) {
    case RAISED:
        lua_getiuservalue(L, self->index, RAISED_ERROR);
        break;
    case INTERRUPTED:
        vs_lua_fail(L, "interrupted!");
    case CANCELLED:
        vs_lua_fail(L, "cancelled by the host");
    case OUT_OF_TIME:
        vs_lua_fail(L, "this took longer than the limit max_seconds allows");
    case OUT_OF_ROOM:
        vs_lua_fail_for_room(L);
    case RUNNING:
        lua_pushliteral(L, "not enough memory"); /* lua_error makes this a LUA_ERRMEM */
        break;
    }
    lua_error(L);
}

void *vs_lua_alloc(vs_job *job, size_t count, size_t size)
{
    void *memory = vs_alloc(job, count, size);
    if (memory)
        return memory;
    vs_lua_check(job, vs_job_status(job));
    __builtin_unreachable();
}

/* core.poll(): lets long loops in the Lua half be cancelled, and holds them to max_bytes. */
static int poll_host(lua_State *L)
{
    vs_lua_require_room(L, 0);
    vs_lua_job(L, 0);
    return 0;
}

void vs_lua_poll(lua_State *L)
{
    luaL_checkstack(L, 1, NULL);
    lua_pushcfunction(L, poll_host);
    lua_call(L, 0, 0);
}

/* core.now(): seconds on a clock that never steps back. */
static int now(lua_State *L)
{
    lua_pushnumber(L, vs_now());
    return 1;
}

/* core.instruction_sets(): the names of those that run here, narrowest first. */
static int instruction_sets(lua_State *L)
{
    lua_newtable(L);
    for (int isa = 0; isa <= (int)vs_best_isa(); isa++) {
        lua_pushstring(L, ISA_NAMES[isa]);
        lua_rawseti(L, -2, isa + 1);
    }
    return 1;
}

void vs_bind_job(lua_State *L)
{
    static const luaL_Reg metamethods[] = {
        {"__close", close_job}, {"__gc", close_job}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"poll", poll_host}, {"now", now}, {"instruction_sets", instruction_sets}, {NULL, NULL}};
    luaL_newmetatable(L, JOB);
    luaL_setfuncs(L, metamethods, 0);
    lua_pop(L, 1);
    if (luaL_loadbufferx(L, "", 0, VS_CHUNK_PREFIX "poll", "t") != LUA_OK)
        lua_error(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, EMPTY_FUNCTION);
    luaL_setfuncs(L, functions, 0);
}
