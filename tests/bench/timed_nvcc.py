"""Runs the build's nvcc, and records the command with the time that it took."""

import json
import os
import sys
import time

started = time.monotonic()
nvcc = os.environ["CUDA_HOME"] + "/bin/nvcc"
_, status, usage = os.wait4(os.posix_spawn(nvcc, [nvcc, *sys.argv[1:]], os.environ), 0)
record = {"args": sys.argv[1:], "cpu": usage.ru_utime + usage.ru_stime}
with open(os.environ["BENCH_RECORD"], "a") as file:
    print(json.dumps({**record, "wall": time.monotonic() - started}), file=file)
sys.exit(os.waitstatus_to_exitcode(status))
