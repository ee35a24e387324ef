% varsel inside clingo, whose Lua computes facts for the solver. Run from the repository's root:
%   LUA_CPATH='build/?.so' clingo examples/host/plan.lp
#script (lua)
local varsel = require "varsel"

local fit = varsel.select { data = varsel.read_csv "examples/data/hald.csv", formula = "y ~ ." }

function models()
  local facts = {}
  for rank, model in ipairs(fit:top(5)) do
    for _, term in ipairs(model.terms) do
      facts[#facts + 1] = clingo.Tuple { clingo.Number(rank), clingo.Function(term) }
    end
  end
  return facts
end
#end.

% The most probable model whose measurements fit a budget of 6.
uses(Rank, Term) :- (Rank, Term) = @models().
cost(x1, 2; x2, 5; x3, 1; x4, 3).

1 { choose(Rank) : uses(Rank, _) } 1.
measure(Term) :- choose(Rank), uses(Rank, Term).
:- #sum { Cost, Term : measure(Term), cost(Term, Cost) } > 6.
#minimize { Rank : choose(Rank) }.
#show measure/1.
