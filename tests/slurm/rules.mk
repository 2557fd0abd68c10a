# docs/m.sbatch on a private Slurm cluster of one node. Needs root, slurmctld, slurmd, slurm-client and munge.

.PHONY: check-slurm

testbin/slurm_job.exe: obj/windows/tests/slurm/job.o obj/pe/libnvcuda.a
	$(LINK_WINDOWS_TEST)

# In these namespaces the daemons reach only a loopback of their own, and none outlives the run.
# Slurm resolves no name while 127.0.0.1 is the only address.
check-slurm: all testbin/slurm_job.exe testbin/driver/libcuda.so.1
	NVCUDA_BUILD=$(CURDIR) NVCUDA_PRIVATE_NETWORK=1 WINE=$(WINE) unshare --net --pid --mount-proc --kill-child \
	    sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && "$$@"; exit' sh \
	    $(PYTHON) -m pytest $(srcdir)/tests/slurm
