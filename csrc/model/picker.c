#include "model/picker.h"

#include "model/best.h"

vs_status vs_picker_keep(vs_picker *picker, const size_t *terms, size_t size, double weight)
{
    if (picker->count == picker->room) {
        picker->room = 2 * picker->room + 64;
        picker->weights =
            vs_grow(picker->job, picker->weights, picker->count, picker->room, sizeof(double));
    }
    if (picker->used + size >= picker->space) {
        picker->space = 2 * picker->space + 64 * (size + 1);
        picker->lists =
            vs_grow(picker->job, picker->lists, picker->used, picker->space, sizeof(size_t));
    }
    VS_TRY(vs_job_status(picker->job));
    picker->weights[picker->count++] = weight;
    picker->lists[picker->used] = size;
    vs_sort_terms(terms, size, picker->lists + picker->used + 1);
    picker->used += size + 1;
    return VS_OK;
}

vs_status vs_picker_take(vs_picker *picker, vs_picker *more)
{
    for (size_t i = 0, at = 0; i < more->count; i++, at += more->lists[at] + 1)
        VS_TRY(vs_picker_keep(picker, more->lists + at + 1, more->lists[at], more->weights[i]));
    more->count = more->used = 0;
    return VS_OK;
}
