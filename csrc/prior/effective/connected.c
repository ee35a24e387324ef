#include "prior/effective/connected.h"

#include "base/random.h"
#include "math/matrix.h"

/* A root is tried against so many of the latest kinds of root. A twin that is missed costs time,
 * and never accuracy. */
enum { RECENT_KINDS = 32 };

/* A counting sort. */
vs_status vs_invert_lists(vs_job *job, vs_lists lists, size_t count, size_t range,
                          vs_lists *inverse)
{
    size_t *first = VS_NEW(job, size_t, range + 2);
    size_t *items = VS_NEW(job, size_t, lists.first[count]);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < lists.first[count]; i++)
        first[lists.items[i] + 2]++;
    for (size_t item = 2; item <= range; item++)
        first[item] += first[item - 1];
    for (size_t list = 0; list < count; list++)
        for (size_t i = lists.first[list]; i < lists.first[list + 1]; i++) {
            const size_t place = first[lists.items[i] + 1]++;
            items[place] = list;
        }
    *inverse = (vs_lists){first, items};
    return VS_OK;
}

/* Lists the root and then its descendants, breadth first, and returns how many they are.
 * `seen_from` holds, by term, one more than the last root that reached it. */
static size_t list_below(vs_lists children, size_t root, size_t *seen_from, size_t *list)
{
    size_t length = 1;
    list[0] = root;
    for (size_t at = 0; at < length; at++) {
        const size_t term = list[at];
        for (size_t i = children.first[term]; i < children.first[term + 1]; i++) {
            const size_t child = children.items[i];
            if (seen_from[child] != root + 1)
                list[length++] = child;
            seen_from[child] = root + 1;
        }
    }
    return length;
}

/* For each root its descendants, itself first; for any other term, none. */
static vs_status list_descendants(const vs_connected_terms *set, vs_lists *descendants)
{
    size_t room = set->count;
    size_t *first = VS_NEW(set->job, size_t, set->count + 1);
    size_t *items = VS_NEW(set->job, size_t, room);
    size_t *seen_from = VS_NEW(set->job, size_t, set->count);
    VS_TRY(vs_job_status(set->job));
    for (size_t term = 0; term < set->count; term++) {
        const size_t used = first[term];
        first[term + 1] = used;
        if (!vs_is_root(set, term))
            continue;
        if (used + set->count > room) {
            room = 2 * (used + set->count);
            items = vs_grow(set->job, items, used, room, sizeof *items);
        }
        VS_TRY(vs_poll(set->job));
        first[term + 1] += list_below(set->children, term, seen_from, items + used);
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

static vs_status make_keys(vs_connected_terms *set)
{
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_SYMMETRY_KEY_STREAM);
    for (size_t term = 0; term < set->count; term++) {
        set->code[term] = vs_random_bits(&random);
        for (size_t i = set->roots.first[term]; i < set->roots.first[term + 1]; i++)
            set->key[term] += set->code[set->roots.items[i]];
        while (number_of(set->job, &set->by_key, set->key[term]) < term)
            set->key[term]++;
        VS_TRY(vs_poll(set->job));
    }
    return VS_OK;
}

size_t vs_with_root_replaced(vs_connected_terms *set, size_t term, size_t from, size_t to)
{
    return number_of(set->job, &set->by_key, set->key[term] - set->code[from] + set->code[to]);
}

/* The term that swapping the roots a and b turns this one into. */
static size_t swapped(vs_connected_terms *set, size_t term, size_t a, size_t b)
{
    bool has_a = false;
    bool has_b = false;
    for (size_t i = set->roots.first[term]; i < set->roots.first[term + 1]; i++) {
        has_a |= set->roots.items[i] == a;
        has_b |= set->roots.items[i] == b;
    }
    if (has_a == has_b)
        return term;
    return has_a ? vs_with_root_replaced(set, term, a, b) : vs_with_root_replaced(set, term, b, a);
}

/* Whether the swap takes the term to one with its cost, and its parents to that one's. */
static bool survives_swap(vs_connected_terms *set, size_t term, size_t a, size_t b)
{
    const vs_lists parents = set->parents;
    const size_t image = swapped(set, term, a, b);
    if (image >= set->count || set->cost[image] != set->cost[term])
        return false;
    uint64_t difference = 0;
    for (size_t i = parents.first[image]; i < parents.first[image + 1]; i++)
        difference += set->code[parents.items[i]];
    for (size_t i = parents.first[term]; i < parents.first[term + 1]; i++) {
        const size_t parent = swapped(set, parents.items[i], a, b);
        if (parent >= set->count)
            return false;
        difference -= set->code[parent];
    }
    return difference == 0;
}

/* With as many descendants each, the swap is one to one if it maps a's into b's. */
static bool are_twins(vs_connected_terms *set, vs_lists descendants, size_t a, size_t b)
{
    bool twins = vs_list_length(descendants, a) == vs_list_length(descendants, b);
    for (size_t i = descendants.first[a]; twins && i < descendants.first[a + 1]; i++)
        twins = survives_swap(set, descendants.items[i], a, b);
    return twins;
}

/* kind[root] is the first of its twins. Rings ascend from there, so that counting meets the twins
 * in the formula's order. */
static vs_status find_twins(vs_connected_terms *set, vs_lists descendants, size_t *kind)
{
    size_t latest[RECENT_KINDS]; /* the last root of each */
    size_t kinds = 0;
    for (size_t root = 0; root < set->count; root++) {
        if (!vs_is_root(set, root))
            continue;
        const size_t recent = vs_least(kinds, RECENT_KINDS);
        size_t i = 0;
        while (i < recent && !are_twins(set, descendants, root, latest[i]))
            i++;
        if (i < recent) {
            kind[root] = kind[latest[i]];
            set->next_twin[latest[i]] = root;
        } else {
            kind[root] = root;
            i = kinds % RECENT_KINDS;
            kinds++;
        }
        latest[i] = root;
        set->next_twin[root] = kind[root];
        VS_TRY(vs_poll(set->job));
    }
    return VS_OK;
}

/* Terms share an orbit if their keys agree once each root stands for its kind. */
static vs_status find_orbits(vs_connected_terms *set, const size_t *kind)
{
    vs_dictionary orbits = {0};
    for (size_t term = 0; term < set->count; term++) {
        uint64_t key = set->key[term];
        for (size_t i = set->roots.first[term]; i < set->roots.first[term + 1]; i++) {
            const size_t root = set->roots.items[i];
            key += set->code[kind[root]] - set->code[root];
        }
        set->orbit[term] = number_of(set->job, &orbits, key);
        VS_TRY(vs_poll(set->job));
    }
    vs_clear_dictionary(set->job, &orbits);
    return VS_OK;
}

vs_status vs_find_symmetries(vs_connected_terms *set)
{
    vs_job *job = set->job;
    const size_t count = set->count;
    size_t *kind = VS_NEW(job, size_t, count);
    set->next_twin = VS_NEW(job, size_t, count);
    set->orbit = VS_NEW(job, size_t, count);
    set->code = VS_NEW(job, uint64_t, count);
    set->key = VS_NEW(job, uint64_t, count);
    vs_lists descendants;
    VS_TRY(vs_invert_lists(job, set->parents, count, count, &set->children));
    VS_TRY(list_descendants(set, &descendants));
    VS_TRY(vs_invert_lists(job, descendants, count, count, &set->roots));
    VS_TRY(make_keys(set));
    VS_TRY(find_twins(set, descendants, kind));
    return find_orbits(set, kind);
}
