"""
Compares the verdicts of `check` with a real import and a real kernel launch.

usage: python tests/gpu/verdicts.py NVCC_SHIM DIRECTORY

Each wheel that verdict_wheels.py has put there is unpacked into an environment of its own, on top
of this Python's PyTorch. Those for CUDA 12 are tried again where that release's runtime is found.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHIM, WHEELS = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
(RUNTIME,) = WHEELS.glob("nvidia_cuda_runtime_cu12-*.whl")
# PyTorch 2.11 has every symbol that this one uses, but has changed the layout of a type.
LINKS_BUT_CRASHES = {"torch2_7"}
USES = {
    "tiny": """
values = torch.arange(32.0, device="cuda")
torch.ops.tiny.square(values)
assert values.tolist() == [n * n for n in range(32)]
""",
    "torchvision": """
boxes = torch.tensor([[0, 0, 9, 9], [0, 0, 9, 8], [20, 20, 30, 30.0]], device="cuda")
scores = torch.tensor([0.9, 0.8, 0.7], device="cuda")
assert torchvision.ops.nms(boxes, scores, 0.5).tolist() == [0, 2]
""",
    "torchaudio": """
frames = torch.eye(3, device="cuda")[None].mul(9).log_softmax(-1)
path, _ = torchaudio.functional.forced_align(frames, torch.tensor([[1, 2]], device="cuda"))
assert path.tolist() == [[0, 1, 2]]
""",
}


def compare(wheel, has_cuda_12):
    """Prints a row, and returns whether `check` says that it works and whether it does."""
    name, version = wheel.name.split("-")[:2]
    module = name if name in USES else "tiny"
    with tempfile.TemporaryDirectory() as top:
        venv.create(top, symlinks=True)
        python, (site,) = f"{top}/bin/python", Path(top).glob("lib/python*/site-packages")
        (site / "base.pth").write_text(sysconfig.get_path("purelib"))
        zipfile.ZipFile(wheel).extractall(site)
        env = {**os.environ, "NVCC_SHIM_HOME": f"{top}/state"}
        if has_cuda_12:
            zipfile.ZipFile(RUNTIME).extractall(f"{top}/cuda")
            paths = [f"{top}/cuda/nvidia/cuda_runtime/lib", env.get("LD_LIBRARY_PATH")]
            env["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
        how = {"env": env, "cwd": top, "capture_output": True, "text": True}
        checked = subprocess.run([SHIM, "check", "--json", "--python", python, name], **how)
        code = f"import torch, {module}\nassert {module}.__file__.startswith('{top}')"
        used = subprocess.run([python, "-c", code + USES[module]], **how)
    (extension,) = json.loads(checked.stdout)["extensions"]
    verdict = extension["problem"]["id"] if extension["problem"] else "ok"
    assert extension["version"].startswith(version) and not extension["not_checked"], extension
    errors = [line for line in used.stderr.splitlines() if "Error" in line and ": " in line]
    result = (errors or [f"status {used.returncode}"])[0][-110:] if used.returncode else "works"
    title = f"{name} {version}{' with CUDA 12' * has_cuda_12}"
    print(f"{title:36} {verdict:17} {result}\n", end="", flush=True)
    return verdict == "ok", used.returncode == 0


wheels = sorted(set(WHEELS.glob("*.whl")) - {RUNTIME})
pairs = [(wheel, False) for wheel in wheels]
pairs += [
    (wheel, True)
    for wheel in wheels
    if wheel.name.startswith(("cuda12", "torchvision-0.25", "torchaudio-2.10"))
]
with ThreadPoolExecutor(os.cpu_count()) as pool:
    results = list(pool.map(lambda pair: compare(*pair), pairs))
agreed, broken = sum(said == seen for said, seen in results), sum(not seen for _, seen in results)
print(f"check agrees on {agreed} of {len(results)} pairs, of which {broken} are broken")
assert len(results) / 3 < broken < len(results) * 2 / 3
missed = {
    wheel.name.split("-")[0]
    for (wheel, _), (said, seen) in zip(pairs, results, strict=True)
    if said != seen
}
assert missed == LINKS_BUT_CRASHES, missed
