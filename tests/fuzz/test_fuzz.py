"""Runs each libFuzzer target: for a fixed number of inputs, or for FUZZ_SECONDS."""

import os
import shutil
import subprocess

import pytest
from machine import ROOT

SEEDS = ROOT / "tests/fuzz/seeds"
SECONDS = os.environ.get("FUZZ_SECONDS")


@pytest.mark.parametrize("name", sorted(seed.name for seed in SEEDS.iterdir()))
def test_no_finding(tmp_path, name):
    shutil.copy(SEEDS / name, tmp_path)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else ["-runs=5000", "-seed=1"]
    program = ROOT / "build/fuzz/bin" / name
    words = [
        program,
        *length,
        "-max_len=2048",
        "-timeout=20",
        f"-artifact_prefix={program}-",
        tmp_path,
    ]
    result = subprocess.run(words, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stderr[-5000:]
    print(name, result.stderr.splitlines()[-1])
