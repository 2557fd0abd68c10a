$(eval $(call dll,nvcuda,0x6f4e00000000))
