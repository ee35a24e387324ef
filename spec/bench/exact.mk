# The benchmark of the exact search times LAPACK's own QR with this program.

bench: export DGEQRF = $(BUILD)/dgeqrf
bench: $(BUILD)/dgeqrf

$(BUILD)/dgeqrf: spec/bench/dgeqrf.c
	$(CC) $(COMPILE) $(CFLAGS) -o $@ $< $(LINK)
