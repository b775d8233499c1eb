"""PyOpenCL's arrays and algorithms, with its memory pool and blocking waits."""

import numpy as np
import pyopencl as cl
import pyopencl.array as arrays
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.scan import InclusiveScanKernel
from pyopencl.tools import ImmediateAllocator, MemoryPool
from worker import chosen_device, expect_same, serve, time

context = cl.Context([chosen_device()])
queue = cl.CommandQueue(context)
pool = MemoryPool(ImmediateAllocator(queue))
generator = np.random.default_rng(1)


def generate(job, top):
    """Whole numbers below `top`, on the host and on the device."""
    host = generator.integers(0, top, job["length"], np.uint32)
    host = host.astype({"float": np.float32, "uint": np.uint32}[job["type"]])
    return host, arrays.to_device(queue, host, allocator=pool)


def measure(job, call):
    """The samples of `call` with a wait for its end, and its last result."""
    last = [None]

    def operation():
        last[0] = None
        last[0] = call()
        queue.finish()

    return time(job, operation), last[0]


def map_work(job):
    (a, da), (b, db), (c, dc) = (generate(job, 10) for _ in range(3))
    two = np.float32(2)
    samples, result = measure(job, lambda: da * db + dc * two)
    expect_same(result.get(), a * b + c * two)
    return samples


def sum_work(job):
    host, x = generate(job, 100)
    samples, result = measure(job, lambda: arrays.sum(x).get())
    expect_same(np.isclose(result, host.sum(dtype=np.float64), rtol=1e-2), True)
    return samples


def scan_work(job):
    host, x = generate(job, 100)
    kernel = InclusiveScanKernel(context, np.uint32, "a + b", neutral="0")
    result = arrays.empty_like(x)
    samples, _ = measure(job, lambda: kernel(x, result, allocator=pool, queue=queue))
    expect_same(result.get(), np.cumsum(host, dtype=np.uint32))
    return samples


def filter_work(job):
    host, x = generate(job, 102)

    def call():
        kept, count, _ = copy_if(x, "ary[i] > 50", queue=queue)
        return kept, int(count.get())

    samples, (kept, count) = measure(job, call)
    expect_same(kept.get()[:count], host[host > 50])
    return samples


def sort_work(job):
    host, x = generate(job, 2**32)
    sorter = RadixSort(context, "unsigned int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    samples, ((result,), _) = measure(job, lambda: sorter(x, key_bits=32, allocator=pool, queue=queue))
    expect_same(result.get(), np.sort(host))
    return samples


serve({"map": map_work, "sum": sum_work, "scan": scan_work, "filter": filter_work, "sort": sort_work})
