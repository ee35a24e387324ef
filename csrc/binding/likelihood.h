/* The rows of a likelihood other than the normal (types: lua/varsel/core/likelihood.lua). */
#ifndef VS_BINDING_LIKELIHOOD_H
#define VS_BINDING_LIKELIHOOD_H

#include "binding/binding.h"
#include "family/family.h"
#include "family/glm/rows.h"
#include "prior/g_prior.h"

/* The family of the varsel.Problem at `index`, whose reduction has `rows` and so many candidate
 * columns. */
const vs_family *vs_lua_check_glm(lua_State *L, int index, vs_job *job, const vs_g_prior *prior,
                                  size_t candidates);

/* The field `family` of the table at `index`. */
vs_likelihood_kind vs_lua_likelihood_field(lua_State *L, int index);

#endif
