$(eval $(call dll,nvcuda,0x6f4e00000000,obj/pe/nvcuda.def obj/pe/generated/identity.o $(HOLDING_THE_BRIDGE)))

obj/pe/nvcuda.def: obj/generated/nvcuda/exports.def obj/pe/nvbridge-exports.def
	cat $^ >$@
