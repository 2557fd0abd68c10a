$(eval $(call dll,nvcudart_hybrid64,0x6f4e20000000,obj/pe/libnvcuda.a))
