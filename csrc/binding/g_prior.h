/* Coefficient priors in Lua, as coef_prior.resolve describes them for one problem. */
#ifndef VS_BINDING_G_PRIOR_H
#define VS_BINDING_G_PRIOR_H

#include "binding/binding.h"
#include "prior/g_prior.h"

/* The prior at `index`, which must not be FBF. The result lives as long as the table and the job.
 */
vs_g_prior vs_lua_check_g_prior(lua_State *L, int index, vs_job *job);

#endif
