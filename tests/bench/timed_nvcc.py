"""Runs the build's nvcc, and records the command with the processor time that it took."""

import json
import os
import sys

nvcc = os.environ["CUDA_HOME"] + "/bin/nvcc"
_, status, usage = os.wait4(os.posix_spawn(nvcc, [nvcc, *sys.argv[1:]], os.environ), 0)
with open(os.environ["BENCH_RECORD"], "a") as file:
    print(json.dumps({"args": sys.argv[1:], "seconds": usage.ru_utime + usage.ru_stime}), file=file)
sys.exit(os.waitstatus_to_exitcode(status))
