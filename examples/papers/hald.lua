-- Villa and Lee, section 5.1: Tables 2 and 3 and Figure 7, for the Hald cement data.
-- Usage: lua5.4 hald.lua [FOLDER]

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"

local fit = varsel.select { data = varsel.read_csv((arg[0]:gsub("[^/]*$", "../data/hald.csv", 1))), formula = "y ~ ." }
local fits = common.show_tables(fit, fit:terms(), "Table 2: the number of terms", "Table 3: inclusion probabilities")
common.save("figure7", common.plot_sizes(fits, 4))
