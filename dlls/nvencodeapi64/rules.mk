$(eval $(call dll,nvencodeapi64,0x6f4e40000000))
