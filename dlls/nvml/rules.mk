$(eval $(call dll,nvml,0x6f4e10000000))
