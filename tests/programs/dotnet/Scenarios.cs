// What a .NET program such as M does to the DLL. The argument names a scenario.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using static Checks;
using static Cuda;

static class Scenarios
{
    const int ThreadCount = 16, Rounds = 200;
    const ulong MiB = 1 << 20;
    const int BudgetMiB = 64; // as the runner sets it

    static IntPtr context;
    static int collections, finalized;

    static void CollectForEver()
    {
        for (var kept = new object[64];; Thread.Sleep(1))
        {
            for (int i = 0; i < 64; i++) kept[(i * 7 + collections) % 64] = new byte[1 << (i % 18)];
            GC.Collect(2, GCCollectionMode.Forced, blocking: collections % 2 == 0, compacting: true);
            Interlocked.Increment(ref collections);
        }
    }

    // No thread gets more than ten rounds ahead of the collector.
    static void OnManyThreads(Action<int> round)
    {
        var threads = Enumerable.Range(0, ThreadCount).Select(number => new Thread(() =>
        {
            Check(cuCtxSetCurrent(context));
            for (int i = 0; i < Rounds; i++)
            {
                while (Volatile.Read(ref collections) < i / 10) Thread.Sleep(1);
                round(number * Rounds + i);
            }
        })).ToList();

        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    // The sizes reach the heap of large objects.
    static void CopyThereAndBack(int seed)
    {
        int[] sent = Enumerable.Range(seed, 1 << (seed % 16)).ToArray(), received = new int[sent.Length];
        ulong size = (ulong)sent.Length * sizeof(int);

        Check(cuMemAlloc_v2(out ulong address, size));
        Check(cuMemcpyHtoD_v2(address, sent, size));
        Check(cuMemcpyDtoH_v2(received, address, size));
        Check(cuMemFree_v2(address));
        Ok(sent.SequenceEqual(received), "the data has changed");
    }

    sealed class Blocks
    {
        readonly ulong device;
        readonly IntPtr host;

        public Blocks()
        {
            Check(cuMemAlloc_v2(out device, 4096));
            Check(cuMemHostAlloc(out host, 4096, 0));
        }

        ~Blocks()
        {
            Check(cuCtxSetCurrent(context));
            Check(cuMemFree_v2(device));
            Check(cuMemFreeHost(host));
            Interlocked.Increment(ref finalized);
        }
    }

    static void Finalizers()
    {
        OnManyThreads(_ => GC.KeepAlive(new Blocks()));
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Ok(finalized == ThreadCount * Rounds, $"{finalized} were finalized");
        PinUntilRefused();
    }

    // Each delegate is new, and so has an address of its own.
    static void CallBack(int seed)
    {
        int caller = Environment.CurrentManagedThreadId;
        var heard = new List<long>();
        HostFunction first = data => heard.Add(Environment.CurrentManagedThreadId == caller ? -1 : (long)data);
        StreamCallback second = (_, status, data) =>
        {
            if (seed % 50 == 0) GC.Collect();
            heard.Add((long)data + status);
        };

        Check(cuLaunchHostFunc(IntPtr.Zero, first, (IntPtr)(1L << 40)));
        Check(cuStreamAddCallback(IntPtr.Zero, second, (IntPtr)seed, 0));
        Check(cuStreamSynchronize(IntPtr.Zero));
        Ok(heard.SequenceEqual(new[] { 1L << 40, seed }), $"heard {string.Join(" ", heard)}");
        GC.KeepAlive(first);
        GC.KeepAlive(second);
    }

    static void PinUntilRefused()
    {
        var blocks = new List<IntPtr>();
        int result = 0;

        while (blocks.Count < 2 * BudgetMiB && (result = cuMemHostAlloc(out IntPtr block, MiB, 0)) == 0)
            blocks.Add(block);
        Ok(result == OutOfMemory && blocks.Count == BudgetMiB, $"error {result} after {blocks.Count} MiB");
        blocks.ForEach(block => Check(cuMemFreeHost(block)));
    }

    static void Pinning()
    {
        var array = GCHandle.Alloc(new int[MiB], GCHandleType.Pinned);

        Check(cuMemHostRegister_v2(array.AddrOfPinnedObject(), 4 * MiB, 0));
        Ok(cuMemHostAlloc(out _, (BudgetMiB - 3) * MiB, 0) == OutOfMemory, "the array was not counted");
        Check(cuMemHostUnregister(array.AddrOfPinnedObject()));
        PinUntilRefused();
        PinUntilRefused();
    }

    static readonly SemaphoreSlim callbackRuns = new SemaphoreSlim(0);
    static readonly HostFunction linger = _ =>
    {
        callbackRuns.Release();
        Thread.Sleep(20);
    };

    // It checks nothing, since calls may fail once the exit has begun.
    static void WorkForEver()
    {
        cuCtxSetCurrent(context);
        cuStreamCreate(out IntPtr stream, 1);
        cuMemAlloc_v2(out ulong address, MiB);
        while (cuMemsetD32Async(address, 1, MiB / 4, stream) == 0 && cuLaunchHostFunc(stream, linger, default) == 0)
            cuStreamSynchronize(stream);
    }

    static void LeaveWorkInFlight()
    {
        for (int i = 0; i < ThreadCount; i++) new Thread(WorkForEver) { IsBackground = true }.Start();
        for (int i = 0; i < ThreadCount; i++) callbackRuns.Wait();
    }

    static int Main(string[] arguments)
    {
        Check(cuInit(0));
        Check(cuDevicePrimaryCtxRetain(out context, 0));
        Check(cuCtxSetCurrent(context));
        new Thread(CollectForEver) { IsBackground = true }.Start();
        new Dictionary<string, Action> {
            ["threads"] = () => OnManyThreads(CopyThereAndBack),
            ["finalizers"] = Finalizers,
            ["delegates"] = () => OnManyThreads(CallBack),
            ["pinning"] = Pinning,
            ["return"] = LeaveWorkInFlight,
            ["exit"] = LeaveWorkInFlight,
        }[arguments[0]]();
        if (arguments[0] == "exit") Environment.Exit(Report() + 42);
        return Report();
    }
}
