# What an earlier release really stored, opened by this one. It needs the git history.

.PHONY: check-upgrade
OLDEST_RELEASE = 3cae783
OLDEST_TREE = $(abspath $(DEPS))/release-$(OLDEST_RELEASE)

# By its own bootstrap, since its policy fits only the headers that it pinned.
$(OLDEST_TREE)/built:
	mkdir -p $(@D)
	git -C $(srcdir) archive --output=$(@D)/source.tar $(OLDEST_RELEASE)
	tar -xf $(@D)/source.tar -C $(@D)
	env -u MAKEFLAGS -u MAKELEVEL $(@D)/tools/bootstrap testbin/doctor/stats_subject.exe
	touch $@

check-upgrade: all testbin/driver/libcuda.so.1 $(OLDEST_TREE)/built
	NVCUDA_OLD_BUILD=$(OLDEST_TREE)/build $(PYTEST) $(srcdir)/tests/upgrade
