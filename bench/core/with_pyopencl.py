"""PyOpenCL: the works of work/, with declared scalar types, its memory pool and blocking waits."""

from pathlib import Path
from time import perf_counter

import numpy as np
import pyopencl as cl
from pyopencl.tools import ImmediateAllocator, MemoryPool
from worker import chosen_device, expect_same, micros_since, sample, serve, time

ITEMS = 64
SIZE = (ITEMS,)

context = cl.Context([chosen_device()])
queue = cl.CommandQueue(context)
pool = MemoryPool(ImmediateAllocator(queue))
program = cl.Program(context, Path(__file__).with_name("kernels.cl").read_text()).build()


def kernel(name, types):
    result = cl.Kernel(program, name)
    result.set_scalar_arg_dtypes(types)
    return result


four = [np.uint32, None, None, np.uint32]
add1 = kernel("add1", [None])
add4 = kernel("add4", four)
add20 = kernel("add20", four + [np.uint32] * 16)
add_through = kernel("addThrough", [np.uint32, None, None])


class Tally:
    """Buffers for the `add` kernels: x holds ones, and each element of y must reach `total`."""

    def __init__(self, length=ITEMS):
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self.output = np.zeros(length, np.uint32)
        self.x = cl.Buffer(context, flags, hostbuf=self.output + 1)
        self.y = cl.Buffer(context, flags, hostbuf=self.output)
        self.total = 0

    def values(self, count):
        """The values of `a` for `count` launches, counted into the total."""
        self.total += count * (count - 1) // 2
        return range(count)

    def check(self, read=True):
        if read:
            cl.enqueue_copy(queue, self.output, self.y)
        expect_same(self.output, np.full_like(self.output, self.total % 2**32))


def launch(job):
    tally = Tally()
    x, y, count = tally.x, tally.y, job["count"]

    def once():
        start = perf_counter()
        if job["arguments"] == 1:
            tally.total += count
            for _ in range(count):
                add1(queue, SIZE, None, y)
        elif job["arguments"] == 4:
            for a in tally.values(count):
                add4(queue, SIZE, None, a, x, y, ITEMS)
        else:
            for a in tally.values(count):
                add20(queue, SIZE, None, a, x, y, ITEMS, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a, a)
        issuing = micros_since(start, count)
        queue.finish()
        return micros_since(start, count) if job["finished"] else issuing

    samples = sample(job, once)
    tally.check()
    return samples


def per_launch(job, tally, batch):
    samples = time(job, lambda: batch(tally.values(job["count"])))
    tally.check()
    return [micros / job["count"] for micros in samples]


def awaited_launch(job):
    tally = Tally()

    def batch(values):
        for a in values:
            add4(queue, SIZE, None, a, tally.x, tally.y, ITEMS).wait()

    return per_launch(job, tally, batch)


def temporary_buffer(job):
    tally = Tally()

    def batch(values):
        for a in values:
            scratch = pool.allocate(2**20)
            add_through(queue, SIZE, None, a, scratch, tally.y)
            scratch.release()
        queue.finish()

    return per_launch(job, tally, batch)


def round_trip(job):
    length = 1024
    tally = Tally(length)
    threes = np.full(length, 3, np.uint32)

    def operation():
        # Dropping a transfer's event waits for it, so it is kept until the read has ended.
        written = cl.enqueue_copy(queue, tally.x, threes, is_blocking=False)
        add4(queue, (length,), None, 1, tally.x, tally.y, length)
        cl.enqueue_copy(queue, tally.output, tally.y)
        tally.total += 3
        return written

    samples = time(job, operation, job["count"])
    tally.check(read=False)
    return samples


host = np.empty(0, np.uint8)


def host_array(size):
    """An ordinary array. Its memory is reused, since first touching it takes longer than a transfer."""
    global host
    if len(host) < size:
        host = np.empty(size, np.uint8)
    return host[:size]


def pinned_array(size):
    memory = cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.ALLOC_HOST_PTR, size)
    return cl.enqueue_map_buffer(queue, memory, cl.map_flags.READ | cl.map_flags.WRITE, 0, (size,), np.uint8)[0]


def transfer(job):
    size, direction = job["bytes"], job["direction"]
    array = pinned_array(size) if job["pinned"] else host_array(size)
    period = np.random.default_rng().integers(256, size=65521, dtype=np.uint8)
    starts = range(0, size, len(period))
    for at in starts:
        array[at : at + len(period)] = period[: size - at]
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, size)

    def write():
        cl.enqueue_copy(queue, buffer, array)

    def read():
        cl.enqueue_copy(queue, array, buffer)

    def fresh():
        nonlocal array
        array = np.empty(size, np.uint8)
        read()

    if direction != "write":
        write()
        array.fill(0)
    samples = time(job, {"write": write, "read": read, "fresh": fresh}[direction], job["count"])
    if direction == "write":
        array.fill(0)
        read()
    for at in starts:
        expect_same(array[at : at + len(period)], period[: size - at])
    return samples


serve(
    {
        "launch": launch,
        "awaitedLaunch": awaited_launch,
        "roundTrip": round_trip,
        "temporaryBuffer": temporary_buffer,
        "transfer": transfer,
    }
)
