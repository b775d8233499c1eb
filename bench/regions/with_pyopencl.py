"""PyOpenCL: the work of work.mjs, with blocking waits."""

import numpy as np
import pyopencl as cl
from worker import chosen_device, expect_same, serve, time

READ_WRITE = cl.mem_flags.READ_WRITE

context = cl.Context([chosen_device()])
queue = cl.CommandQueue(context)


def direct(memory, **place):
    return (
        lambda data: cl.enqueue_copy(queue, memory, data, **place),
        lambda into: cl.enqueue_copy(queue, into, memory, **place),
    )


def image(width, height):
    pixel = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    memory = cl.create_image(context, READ_WRITE, pixel, shape=(width, height))
    return direct(memory, origin=(0, 0), region=(width, height))


def rectangle(width, height):
    row = width * 4
    memory = cl.Buffer(context, READ_WRITE, 2 * row * height)
    return direct(memory, buffer_origin=(row, 0), host_origin=(0, 0), region=(row, height), buffer_pitches=(2 * row,))


def mapping(width, height):
    size = width * height * 4
    memory = cl.Buffer(context, READ_WRITE, size)

    def mapped(flags):
        return cl.enqueue_map_buffer(queue, memory, flags, 0, (size,), np.uint8)[0]

    def write(data):
        array = mapped(cl.map_flags.WRITE_INVALIDATE_REGION)
        array[:] = data
        array.base.release().wait()

    def read(into):
        array = mapped(cl.map_flags.READ)
        into[:] = array
        array.base.release()

    return write, read


def region(job):
    write, read = {"image": image, "rectangle": rectangle, "mapping": mapping}[job["way"]](job["width"], job["height"])
    data = np.random.default_rng().integers(256, size=job["bytes"], dtype=np.uint8)
    result = np.zeros_like(data)
    writing = job["direction"] == "write"
    if not writing:
        write(data)
    samples = time(job, (lambda: write(data)) if writing else (lambda: read(result)), job["count"])
    if writing:
        read(result)
    expect_same(result, data)
    return samples


serve({"region": region})
