bench: $(BUILD)/bench_fbf
$(BUILD)/bench_fbf: $(BUILD)/spec/bench/fbf.o $(BUILD)/libvarsel.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

-include $(BUILD)/spec/bench/fbf.d
