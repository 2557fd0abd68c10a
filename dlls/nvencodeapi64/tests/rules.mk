$(eval $(call sibling_test,nvencodeapi64,libnvidia-encode.so.1))
