"""A `launcher` that records each try of a compile, with the processor time that it took."""

import json
import os
import sys
from pathlib import Path

words = sys.argv[1:]
_, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ), 0)
shim = Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()
record = {
    "source": next(Path(word).name for word in words if word.endswith((".cu", ".cpp"))),
    "lean": any(word.startswith(f"-I{os.environ['NVCC_SHIM_HOME']}/lean/") for word in words),
    "failed": status != 0,
    "seconds": usage.ru_utime + usage.ru_stime,
    "shim_seconds": (int(shim[11]) + int(shim[12])) / os.sysconf("SC_CLK_TCK"),
    "gigabytes": usage.ru_maxrss / 2**20,
}
with open(os.environ["BENCH_RECORD"], "a") as file:
    print(json.dumps(record), file=file)
sys.exit(os.waitstatus_to_exitcode(status))
