"""The test's side of the shims that are loaded into workers. Start a worker with `env=shim.env`."""

import time

import numpy as np

from support.farm import preload, wait_until


class Driver:
    """Steers shims/faulty_driver.c. A held driver launches only what advance_until lets through, so a test
    can stop a job half-way however fast the machine is."""

    NONE, ERROR, CRASH, HANG, SLOW_BUILD, OVERFLOW, ALWAYS_HANG, NO_BUFFERS, NO_CONTEXT = range(9)
    FAULT, ALLOWED, LAUNCHES = range(3)

    def __init__(self, farm, fault=NONE, held=False):
        path = farm.folder / farm.unique("driver")
        self.control = np.memmap(path, np.int64, "w+", shape=3)
        self.env = preload("faulty_driver", FAULTY_DRIVER=str(path))
        self.set(fault)
        if not held:
            self.release()

    def set(self, fault):
        self.control[self.FAULT] = fault

    def release(self):
        self.control[self.ALLOWED] = 2 ** 62

    def advance_until(self, condition):
        """Gives condition()'s first true value."""
        def advance():
            launches = self.control[self.LAUNCHES]
            self.control[self.ALLOWED] = launches + 20 + launches // 8
            return condition()

        return wait_until(advance)


class Date:
    """Steers shims/shifted_date.c, in UTC."""

    def __init__(self, farm):
        path = farm.folder / farm.unique("date")
        self.shift = np.memmap(path, np.int64, "w+", shape=1)
        self.env = preload("shifted_date", SHIFTED_DATE=str(path), TZ="UTC")

    def set(self, text):
        self.shift[0] = np.datetime64(text, "s").astype(np.int64) - int(time.time())
