$(eval $(call sibling_test,nvoptix,libnvoptix.so.1))
