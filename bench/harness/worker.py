"""The contestant's side of the protocol in run.mjs, for PyOpenCL.

`worker.py SCRIPT DEVICE DRIVER JOB...` runs SCRIPT, which imports this module and calls `serve`.
"""

import json
import runpy
import sys
import traceback
from time import perf_counter

import numpy as np
import pyopencl as cl


def chosen_device():
    """The device under test."""
    wanted = [text.strip() for text in sys.argv[2:4]]
    devices = (device for platform in cl.get_platforms() for device in platform.get_devices())
    return next(device for device in devices if [device.name.strip(), device.driver_version.strip()] == wanted)


def sample(job, once):
    """Calls `once` to warm up and then to measure, for as long as the job asks. Gives what it measured."""

    def repeat(ms, at_least):
        samples = []
        end = perf_counter() + ms / 1000
        while len(samples) < at_least or perf_counter() < end:
            samples.append(once())
        return samples

    repeat(job["warmMs"], 1)
    return repeat(job["measureMs"], job["minSamples"])


def micros_since(start, count=1):
    """Microseconds for each of the `count` operations that have run since `start`."""
    return (perf_counter() - start) * 1e6 / count


def time(job, operation, count=1):
    """Samples the microseconds that `operation` takes, called `count` times in a row for each sample."""

    def once():
        start = perf_counter()
        for _ in range(count):
            operation()
        return micros_since(start, count)

    return sample(job, once)


def expect_same(actual, expected):
    """Raises unless two arrays hold the same values."""
    if not np.array_equal(actual, expected):
        raise AssertionError("wrong result")


def serve(works):
    """Answers each job with `works[job["work"]](job)`, which checks its result and gives its samples."""
    for job in map(json.loads, sys.argv[4:]):
        try:
            work = works.get(job["work"])
            answer = {"samples": work(job)} if work else {}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    runpy.run_path(sys.argv[1])
