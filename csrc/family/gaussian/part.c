#include "family/gaussian/part.h"

#include <string.h>

static vs_status make_room(vs_gram_part *part, size_t places)
{
    vs_job *job = part->source->job;
    vs_free(job, part->products);
    vs_free(job, part->is_filled);
    part->room = places;
    part->products = vs_alloc(job, places + 3, places * sizeof(double));
    part->is_filled = VS_NEW(job, bool, places);
    VS_TRY(vs_job_status(job));
    part->gram = *part->source;
    part->gram.whole = NULL;
    part->gram.response = part->products + places * places;
    part->gram.pivot_floor = part->gram.response + places;
    if (part->source->original)
        part->gram.original = part->gram.pivot_floor + places;
    return VS_OK;
}

static void pad(const vs_gram *gram, double *by_place)
{
    for (size_t place = gram->columns; place < gram->stride; place++)
        by_place[place] = 0;
}

static void gather(const vs_gram *gram, const double *by_column, double *by_place)
{
    for (size_t place = 0; place < gram->columns; place++)
        by_place[place] = by_column[gram->chosen[place]];
    pad(gram, by_place);
}

vs_status vs_choose_part(vs_gram_part *part, const size_t *columns, size_t count)
{
    if (vs_padded(count) >= part->room)
        VS_TRY(make_room(part, vs_padded(count + count / 4 + VS_MAX_LANES)));
    vs_gram *gram = &part->gram;
    gram->chosen = columns;
    gram->columns = count;
    gram->stride = vs_padded(count > 0 ? count : 1);
    gather(gram, part->source->response, gram->response);
    gather(gram, part->source->pivot_floor, gram->pivot_floor);
    if (gram->original)
        gather(gram, part->source->original, gram->original);
    memset(part->is_filled, 0, count * sizeof *part->is_filled);
    return VS_OK;
}

const double *vs_part_products(vs_gram_part *part, size_t place)
{
    const vs_gram *source = part->source;
    const vs_gram *gram = &part->gram;
    double *products = part->products + place * gram->stride;
    if (part->is_filled[place])
        return products;
    part->is_filled[place] = true;
    if (source->whole) {
        gather(gram, source->whole + gram->chosen[place] * source->stride, products);
    } else {
        vs_gram_apply(gram, vs_gram_values(gram, place), products);
        pad(gram, products);
    }
    return products;
}
