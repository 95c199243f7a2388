"""Installs packages from conda-forge with no conda. usage: conda_forge.py CACHE PREFIX SPEC..."""

import asyncio
import os
import sys

from rattler import Gateway, VirtualPackage, install, solve


async def create(cache, prefix, *specs):
    gateway = Gateway(cache_dir=f"{cache}/index")
    machine = VirtualPackage.detect()
    records = await solve(["conda-forge"], specs, gateway=gateway, virtual_packages=machine)
    await install(records, prefix, cache_dir=f"{cache}/packages", show_progress=False)


asyncio.run(create(*sys.argv[1:]))
os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
