"""Runs a module as a child of `sluice serve`, and ends with it even if it is killed outright."""

import os
import runpy
import signal
import sys
import threading


def end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)  # The parent never writes, so this returns when its end closes.
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=end_with_parent, args=[os.dup(0)], daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
