# The test commands.

.PHONY: test-programs check-conformance check-gpu

test-programs: all $(TEST_PROGRAMS)
