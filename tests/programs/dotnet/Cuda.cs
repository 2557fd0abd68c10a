// The driver API as a .NET program declares it, and checks that report in winetest's form.

using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

delegate void HostFunction(IntPtr data);
delegate void StreamCallback(IntPtr stream, int status, IntPtr data);

static class Cuda
{
    public const int OutOfMemory = 2;
    const string Dll = "nvcuda";

    [DllImport(Dll)] public static extern int cuInit(uint flags);
    [DllImport(Dll)] public static extern int cuDevicePrimaryCtxRetain(out IntPtr context, int device);
    [DllImport(Dll)] public static extern int cuCtxSetCurrent(IntPtr context);
    [DllImport(Dll)] public static extern int cuMemAlloc_v2(out ulong address, ulong size);
    [DllImport(Dll)] public static extern int cuMemFree_v2(ulong address);
    [DllImport(Dll)] public static extern int cuMemHostAlloc(out IntPtr address, ulong size, uint flags);
    [DllImport(Dll)] public static extern int cuMemFreeHost(IntPtr address);
    [DllImport(Dll)] public static extern int cuMemHostRegister_v2(IntPtr address, ulong size, uint flags);
    [DllImport(Dll)] public static extern int cuMemHostUnregister(IntPtr address);
    [DllImport(Dll)] public static extern int cuMemcpyHtoD_v2(ulong target, int[] source, ulong size);
    [DllImport(Dll)] public static extern int cuMemcpyDtoH_v2([Out] int[] target, ulong source, ulong size);
    [DllImport(Dll)] public static extern int cuMemsetD32Async(ulong target, uint value, ulong count, IntPtr stream);
    [DllImport(Dll)] public static extern int cuStreamCreate(out IntPtr stream, uint flags);
    [DllImport(Dll)] public static extern int cuStreamSynchronize(IntPtr stream);
    [DllImport(Dll)] public static extern int cuLaunchHostFunc(IntPtr stream, HostFunction function, IntPtr data);
    [DllImport(Dll)]
    public static extern int cuStreamAddCallback(IntPtr stream, StreamCallback callback, IntPtr data, uint flags);
}

static class Checks
{
    static int executed, failures;

    public static void Ok(bool isTrue, string text, [CallerLineNumber] int line = 0)
    {
        Interlocked.Increment(ref executed);
        if (isTrue) return;
        Interlocked.Increment(ref failures);
        Console.WriteLine($"line {line}: Test failed: {text}");
    }

    public static void Check(int result, [CallerLineNumber] int line = 0) => Ok(result == 0, $"error {result}", line);

    public static int Report()
    {
        Console.WriteLine($"{executed} tests executed ({failures} failures)");
        return Math.Min(failures, 1);
    }
}
