# `make test-docs` checks the manual against the code, and `make test-examples` runs the examples.
# One page or script is `make snippets/docs/data.md` or `make example/examples/hald.lua`.

PAGES = $(wildcard *.md docs/*.md docs/*/*.md examples/*.md examples/*/*.md)
EXAMPLES = $(filter-out %/common.lua,$(wildcard examples/*.lua examples/papers/*.lua))

# What these write goes to a folder of their own, in which the repository's paths still work.
IN_SCRATCH = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	ln -s $(foreach folder,docs examples spec,'$(CURDIR)/$(folder)') "$$scratch" && cd "$$scratch" &&

.PHONY: test-docs test-links test-layers test-reference test-examples

test-docs: test-links test-layers test-reference $(addprefix snippets/,$(PAGES))
test-examples: $(addprefix example/,$(EXAMPLES))

test-links:
	$(LUA) spec/docs/links.lua $(PAGES)

test-layers:
	$(LUA) spec/docs/layers.lua $(sort $(shell find lua/varsel -name "*.lua") $(shell find csrc/*/ -name "*.[ch]"))

test-reference: all
	$(RUN_LUA) spec/docs/reference.lua $(wildcard docs/reference/*.md)

snippets/%: all
	$(IN_SCRATCH) { [ -e $* ] || ln -s '$(CURDIR)/$*' .; } && $(RUN_LUA) spec/docs/snippets.lua $*

example/%: all
	$(IN_SCRATCH) $(RUN_LUA) $* $(if $(findstring papers/,$*),--small) > printed && test -s printed
	echo "$* ran"
