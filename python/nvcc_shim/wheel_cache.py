"""
pip files a wheel that it has built under its source alone. One that depends on PyTorch or on the
toolkit is kept beside that place instead, in a directory that is named for the decision.
"""

from __future__ import annotations

import glob
import os
import re
import shutil
import zipfile
from collections.abc import Callable
from typing import Any

MARKS = (b"libtorch", b"libc10", b".nv_fatbin", b"libcudart")
CHUNK = 1 << 20


def holds_mark(file: Any) -> bool:
    text = b""
    while more := file.read(CHUNK):
        text = text[-16:] + more
        if any(mark in text for mark in MARKS):
            return True
    return False


def depends_on_decision(path: str) -> bool:
    """One that only requires PyTorch counts too: its build may have left the CUDA half out."""
    try:
        with zipfile.ZipFile(path) as wheel:
            return any(
                re.search(rb"(?m)^Requires-Dist: torch(?![-\w])", wheel.read(name))
                if name.endswith(".dist-info/METADATA")
                else re.search(r"\.so(\.|$)", name) and holds_mark(wheel.open(name))
                for name in wheel.namelist()
            )
    except (OSError, zipfile.BadZipFile):  # pip has its own words for those
        return False


def attach(cache: Any, builder: Any, decision: Callable[[], str]) -> None:
    """`decision` is only called for a wheel that depends on it, so other lines never pay for it."""
    path_for, candidates, build = cache.get_path_for_link, cache._get_candidates, builder._build_one
    lasting = set()

    def get_path_for_link(this: Any, link: Any) -> str:
        directory: str = path_for(this, link)
        if type(this) is cache:  # its subclass holds what is not kept
            lasting.add(directory)
        return directory

    def get_candidates(this: Any, link: Any, name: str) -> list[tuple[str, str]]:
        found: list[tuple[str, str]] = candidates(this, link, name)
        if type(this) is not cache or not this.cache_dir:
            return found
        directory = this.get_path_for_link(link)
        shared = [(n, d) for n, d in found if not depends_on_decision(os.path.join(d, n))]
        own = f"{directory}-{decision()}" if glob.glob(f"{glob.escape(directory)}-*") else ""
        if not os.path.isdir(own):
            return shared
        # pip notes where a wheel came from in the directory that it chose.
        for origin in glob.glob(f"{glob.escape(directory)}/origin.json"):
            shutil.copy(origin, own)
        return [(name, own) for name in os.listdir(own)]

    def build_one(*args: Any, **kwargs: Any) -> Any:
        path = build(*args, **kwargs)
        if not path or os.path.dirname(path) not in lasting or not depends_on_decision(path):
            return path
        own = f"{os.path.dirname(path)}-{decision()}"
        os.makedirs(own, exist_ok=True)
        return shutil.move(path, os.path.join(own, os.path.basename(path)))

    cache.get_path_for_link, cache._get_candidates = get_path_for_link, get_candidates
    builder._build_one = build_one
