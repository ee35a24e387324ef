# `make bench` runs every benchmark; `make bench BENCH=csv` runs spec/bench/csv_bench.lua alone.

BENCH ?= $(patsubst spec/bench/%_bench.lua,%,$(wildcard spec/bench/*_bench.lua))

.PHONY: bench
bench: all
	@for name in $(BENCH); do $(RUN_LUA) spec/bench/$${name}_bench.lua || exit 1; done
