#include "prior/effective/clan.h"

#include "base/random.h"

/* A root is tried against so many of the latest kinds of root. A twin that is missed costs time,
 * and never accuracy. */
enum { RECENT_KINDS = 32 };

vs_status vs_invert_lists(vs_job *job, vs_lists lists, size_t count, size_t range,
                          vs_lists *inverse)
{
    size_t *first = VS_NEW(job, size_t, range + 2),
           *items = VS_NEW(job, size_t, lists.first[count]);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < lists.first[count]; i++)
        first[lists.items[i] + 2]++;
    for (size_t item = 2; item <= range; item++)
        first[item] += first[item - 1];
    for (size_t list = 0; list < count; list++)
        for (size_t i = lists.first[list]; i < lists.first[list + 1]; i++)
            items[first[lists.items[i] + 1]++] = list;
    *inverse = (vs_lists){first, items};
    return VS_OK;
}

/* For each root its descendants, itself first; for any other term, none. */
static vs_status list_descendants(const vs_clan *clan, vs_lists *descendants)
{
    size_t *first = VS_NEW(clan->job, size_t, clan->count + 1);
    size_t *items = VS_NEW(clan->job, size_t, clan->count);
    size_t *seen_from = VS_NEW(clan->job, size_t, clan->count), used = 0, room = clan->count;
    VS_TRY(vs_job_status(clan->job));
    for (size_t root = 0; root < clan->count; first[++root] = used) {
        if (vs_list_length(clan->parents, root) > 0)
            continue;
        if (used + clan->count > room) {
            room = 2 * (used + clan->count);
            items = vs_grow(clan->job, items, used, room, sizeof *items);
        }
        VS_TRY(vs_poll(clan->job));
        items[used++] = root;
        for (size_t at = first[root]; at < used; at++)
            for (size_t i = clan->children.first[items[at]];
                 i < clan->children.first[items[at] + 1]; i++) {
                const size_t child = clan->children.items[i];
                if (seen_from[child] != root + 1)
                    items[used++] = child;
                seen_from[child] = root + 1;
            }
    }
    *descendants = (vs_lists){first, items};
    return VS_OK;
}

/* SIZE_MAX if the job has failed, which may have left the dictionary unusable. */
static size_t number_of(vs_job *job, vs_dictionary *dictionary, uint64_t key)
{
    size_t number = 0;
    const vs_text text = {(const char *)&key, sizeof key};
    if (vs_job_status(job) != VS_OK || vs_intern(job, dictionary, text, &number) != VS_OK)
        return SIZE_MAX;
    return number;
}

static vs_status make_keys(vs_clan *clan)
{
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_SYMMETRY_KEY_STREAM);
    for (size_t term = 0; term < clan->count; term++) {
        clan->code[term] = vs_random_bits(&random);
        for (size_t i = clan->roots.first[term]; i < clan->roots.first[term + 1]; i++)
            clan->key[term] += clan->code[clan->roots.items[i]];
        while (number_of(clan->job, &clan->by_key, clan->key[term]) < term)
            clan->key[term]++;
        VS_TRY(vs_poll(clan->job));
    }
    return VS_OK;
}

size_t vs_with_root_replaced(vs_clan *clan, size_t term, size_t from, size_t to)
{
    return number_of(clan->job, &clan->by_key, clan->key[term] - clan->code[from] + clan->code[to]);
}

static size_t swapped(vs_clan *clan, size_t term, size_t a, size_t b)
{
    bool has_a = false, has_b = false;
    for (size_t i = clan->roots.first[term]; i < clan->roots.first[term + 1]; i++) {
        has_a |= clan->roots.items[i] == a;
        has_b |= clan->roots.items[i] == b;
    }
    return has_a == has_b ? term : vs_with_root_replaced(clan, term, has_a ? a : b, has_a ? b : a);
}

/* Whether the swap takes the term to one with its cost, and its parents to that one's. */
static bool survives_swap(vs_clan *clan, size_t term, size_t a, size_t b)
{
    const vs_lists parents = clan->parents;
    const size_t image = swapped(clan, term, a, b);
    if (image >= clan->count || clan->cost[image] != clan->cost[term])
        return false;
    uint64_t difference = 0;
    for (size_t i = parents.first[image]; i < parents.first[image + 1]; i++)
        difference += clan->code[parents.items[i]];
    for (size_t i = parents.first[term]; i < parents.first[term + 1]; i++) {
        const size_t parent = swapped(clan, parents.items[i], a, b);
        if (parent >= clan->count)
            return false;
        difference -= clan->code[parent];
    }
    return difference == 0;
}

/* With as many descendants each, the swap is one to one if it maps a's into b's. */
static bool are_twins(vs_clan *clan, vs_lists descendants, size_t a, size_t b)
{
    bool twins = vs_list_length(descendants, a) == vs_list_length(descendants, b);
    for (size_t i = descendants.first[a]; twins && i < descendants.first[a + 1]; i++)
        twins = survives_swap(clan, descendants.items[i], a, b);
    return twins;
}

/* kind[root] is the first of its twins. Rings ascend from there, so that counting meets the twins
 * in the formula's order. */
static vs_status find_twins(vs_clan *clan, vs_lists descendants, size_t *kind)
{
    size_t latest[RECENT_KINDS], kinds = 0; /* the last root of each */
    for (size_t root = 0; root < clan->count; root++) {
        if (vs_list_length(clan->parents, root) > 0)
            continue;
        size_t i = 0;
        while (i < kinds && i < RECENT_KINDS && !are_twins(clan, descendants, root, latest[i]))
            i++;
        if (i < kinds && i < RECENT_KINDS) {
            clan->next_twin[root] = kind[root] = kind[latest[i]];
            latest[i] = clan->next_twin[latest[i]] = root;
        } else {
            latest[kinds++ % RECENT_KINDS] = clan->next_twin[root] = kind[root] = root;
        }
        VS_TRY(vs_poll(clan->job));
    }
    return VS_OK;
}

static vs_status find_orbits(vs_clan *clan, const size_t *kind)
{
    vs_dictionary orbits = {0};
    for (size_t term = 0; term < clan->count; term++) {
        uint64_t key = clan->key[term];
        for (size_t i = clan->roots.first[term]; i < clan->roots.first[term + 1]; i++)
            key += clan->code[kind[clan->roots.items[i]]] - clan->code[clan->roots.items[i]];
        clan->orbit[term] = number_of(clan->job, &orbits, key);
        VS_TRY(vs_poll(clan->job));
    }
    vs_clear_dictionary(clan->job, &orbits);
    return VS_OK;
}

vs_status vs_study_clan(vs_clan *clan)
{
    vs_job *job = clan->job;
    const size_t count = clan->count;
    size_t *kind = VS_NEW(job, size_t, count);
    clan->next_twin = VS_NEW(job, size_t, count);
    clan->orbit = VS_NEW(job, size_t, count);
    clan->code = VS_NEW(job, uint64_t, count);
    clan->key = VS_NEW(job, uint64_t, count);
    vs_lists descendants;
    VS_TRY(vs_invert_lists(job, clan->parents, count, count, &clan->children));
    VS_TRY(list_descendants(clan, &descendants));
    VS_TRY(vs_invert_lists(job, descendants, count, count, &clan->roots));
    VS_TRY(make_keys(clan));
    VS_TRY(find_twins(clan, descendants, kind));
    return find_orbits(clan, kind);
}
