$(eval $(call sibling_dll,nvencodeapi64,0x6f4e40000000))
