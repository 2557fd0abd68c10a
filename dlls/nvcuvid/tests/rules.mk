$(eval $(call sibling_test,nvcuvid,libnvcuvid.so.1))
