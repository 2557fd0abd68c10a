# A C# program on the Windows .NET runtime. That and the compiler come through micromamba.

.PHONY: check-dotnet check-dotnet-test-driver

DOTNET_VERSION = 3.1.32
DOTNET_SDK_VERSION = 8.0.408
DOTNET_SDK = $(DEPS)/dotnet-sdk/lib/dotnet
DOTNET_ASSEMBLIES = $(DEPS)/dotnet-windows/dotnet/shared/Microsoft.NETCore.App/$(DOTNET_VERSION)

$(DEPS)/dotnet-windows:
	micromamba create --quiet --yes --prefix $(abspath $@) --platform win-64 --channel conda-forge \
	    dotnet-runtime=$(DOTNET_VERSION)

$(DEPS)/dotnet-sdk:
	micromamba create --quiet --yes --prefix $(abspath $@) --channel conda-forge dotnet-sdk=$(DOTNET_SDK_VERSION)

# The compiler alone, since a project would need NuGet's packages.
testbin/dotnet/scenarios.dll: $(wildcard $(srcdir)/tests/dotnet/*.cs) | $(DEPS)/dotnet-windows $(DEPS)/dotnet-sdk
	@mkdir -p $(@D)
	DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 LD_LIBRARY_PATH=$(DEPS)/dotnet-sdk/lib $(DOTNET_SDK)/dotnet \
	    $(DOTNET_SDK)/sdk/$(DOTNET_SDK_VERSION)/Roslyn/bincore/csc.dll -nologo -optimize -warnaserror -out:$@ $^ \
	    $(patsubst %,-r:$(DOTNET_ASSEMBLIES)/System.%.dll,Private.CoreLib Runtime Collections Console Linq)
	echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "$(DOTNET_VERSION)"}}}' \
	    >$(@:.dll=.runtimeconfig.json)

check-dotnet: all testbin/dotnet/scenarios.dll
	$(RUN_TEST_MODULE) dotnet.run --deps $(DEPS) --wine "$(WINE)"

check-dotnet-test-driver: all testbin/dotnet/scenarios.dll testbin/driver/libcuda.so.1
	$(RUN_TEST_MODULE) dotnet.run --deps $(DEPS) $(ON_TEST_DRIVER)
