---@meta

---@class varsel.core
local core = {}

---@class varsel.SizeDistribution
---@field size varsel.Vector
---@field probability varsel.Vector
---@field cumulative varsel.Vector
---@field mean number
---@field variance number

---@param c number
---@param d integer
---@return varsel.Vector
function core.loss_prior(c, d) end

---@param p number
---@param q number
---@param d integer
---@return varsel.Vector
function core.generalised_beta_prior(p, q, d) end

---@param a number
---@param b number
---@param d integer
---@return varsel.Vector
function core.beta_binomial_prior(a, b, d) end

---@param shape number
---@param rate number
---@param d integer
---@return varsel.Vector
function core.gamma_hyperprior(shape, rate, d) end

---@param density varsel.Density
---@param d integer
---@return varsel.Vector
function core.tabulated_hyperprior(density, d) end

---@param log_weights varsel.Vector
---@return varsel.Vector
function core.spread_sizes(log_weights) end

---@param log_masses varsel.Vector
---@param largest integer
---@return varsel.Vector?
function core.truncate_sizes(log_masses, largest) end

---@param part varsel.Vector
---@param log_weight number
---@param mixture? varsel.Vector
---@return varsel.Vector
function core.mix_sizes(part, log_weight, mixture) end

---@param log_masses varsel.Vector
---@param costs varsel.Vector
---@return varsel.Vector
function core.apply_costs(log_masses, costs) end

---@param log_masses varsel.Vector
---@return varsel.SizeDistribution
function core.size_distribution(log_masses) end

---@param stream varsel.Stream
---@param cumulative varsel.Vector
---@param costs? varsel.Vector
---@return integer[]
function core.draw_model(stream, cumulative, costs) end
