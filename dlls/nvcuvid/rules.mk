$(eval $(call dll,nvcuvid,0x6f4e30000000))
