$(eval $(call sibling_dll,nvml,0x6f4e10000000))
