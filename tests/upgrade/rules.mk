# What an earlier release really stored, opened by this one. It needs the git history.

.PHONY: check-upgrade
OLD_RELEASE = 31a8610
OLD_TREE = $(abspath $(DEPS))/release-$(OLD_RELEASE)

# By its own bootstrap, since its policy fits only the headers that it pinned. Optimising would only take time.
$(OLD_TREE)/built:
	mkdir -p $(@D)
	git -C $(srcdir) archive --output=$(@D)/source.tar $(OLD_RELEASE)
	tar -xf $(@D)/source.tar -C $(@D)
	env -u MAKEFLAGS -u MAKELEVEL CONFIGURE_OPTIONS="CFLAGS=-O0 PE_CFLAGS=-O0" \
	    $(@D)/tools/bootstrap testbin/doctor/stats_subject.exe
	touch $@

check-upgrade: all testbin/driver/libcuda.so.1 $(OLD_TREE)/built
	NVCUDA_OLD_BUILD=$(OLD_TREE)/build $(PYTEST) $(srcdir)/tests/upgrade
