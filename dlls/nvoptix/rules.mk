$(eval $(call sibling_dll,nvoptix,0x6f4e50000000))
