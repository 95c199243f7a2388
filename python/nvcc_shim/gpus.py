"""
A setup.py often builds its CUDA half only if PyTorch sees a GPU, which a Docker build or a login
node lacks. There the package's own files are answered for the GPUs that the build is for.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from . import ask, text_of
from .lending import is_of_project

Capability = tuple[int, int]


def name_of(gpu: Capability) -> str:
    return f"NVIDIA GPU of compute capability {gpu[0]}.{gpu[1]}"


def chosen(gpus: list[Capability], device: Any = None) -> Capability:
    index = str(device).rpartition(":")[2]
    return gpus[int(index) if index.isdigit() else 0]


def properties(gpu: Capability) -> SimpleNamespace:
    """Only what follows from the capability. No amount of memory or cores is made up."""
    return SimpleNamespace(major=gpu[0], minor=gpu[1], name=name_of(gpu))


# Each takes the GPUs, and then the arguments of PyTorch's function.
DETAILS: dict[str, Callable[..., Any]] = {
    "device_count": len,
    "current_device": lambda gpus: 0,
    "get_device_capability": chosen,
    "get_device_name": lambda gpus, device=None: name_of(chosen(gpus, device)),
    "get_device_properties": lambda gpus, device=None: properties(chosen(gpus, device)),
}


@functools.cache
def gpus_for(script: str) -> list[Capability] | None:
    """None leaves the answers to PyTorch. A script that asks for details needs named GPUs."""
    asks_details = any(f"cuda.{name}".encode() in text_of(script) for name in DETAILS)
    listed = ask("which-gpus" if asks_details else "any-gpu").get("GPUS")
    return None if listed is None else [divmod(int(number), 10) for number in listed.split()]


def answering(real: Callable[..., Any], answer: Callable[..., Any], sees_gpu: Any) -> Any:
    @functools.wraps(real)
    def function(*args: Any, **kwargs: Any) -> Any:
        script = sys._getframe(1).f_globals.get("__file__") or ""
        is_answered = os.path.isfile(script) and is_of_project(script) and not sees_gpu()
        gpus = gpus_for(script) if is_answered else None
        return real(*args, **kwargs) if gpus is None else answer(gpus, *args, **kwargs)

    return function


def attach(torch: ModuleType) -> None:
    cuda = getattr(torch, "cuda", None)
    sees_gpu = getattr(cuda, "is_available", None)
    for name, answer in {"is_available": lambda gpus: True, **DETAILS}.items():
        if hasattr(cuda, name):
            setattr(cuda, name, answering(getattr(cuda, name), answer, sees_gpu))


def prepare() -> Callable[[ModuleType], None]:
    return attach
