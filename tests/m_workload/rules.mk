# The work that WarpEM's M.exe gives CUDA. Pass M_OPTIONS to choose cases, or --bench.
# Builds on tests/apps/rules.mk, which sorts before this file.

$(eval $(call apps_program,m_workload))

check-m: all testbin/apps/m_workload testbin/apps/m_workload.exe testbin/apps/m_workload.fatbin \
		$(call apps_wheels,cudart-11.8 cufft)
	$(RUN_TEST_MODULE) m_workload.run $(APPS_TWIN_OPTIONS) $(M_OPTIONS)

check-m-test-driver: all testbin/driver/libcuda.so.1 testbin/apps/m_workload.exe $(call apps_wheels,cudart-11.8)
	$(RUN_TEST_MODULE) m_workload.run $(APPS_TWIN_OPTIONS) --test-driver $(M_OPTIONS)

.PHONY: check-m check-m-test-driver
