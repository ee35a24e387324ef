# Builds against an installed varsel. If its PREFIX is unusual, set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.

CFLAGS ?= -O2 -Wall -Wextra

kiln: kiln.c
	$(CC) $(CFLAGS) -o $@ $< $$(pkg-config --cflags --libs varsel)
