$(eval $(call dll,nvoptix,0x6f4e50000000))
