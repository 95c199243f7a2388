"""Stands in for `conda create` where no conda is installed. nvcc-shim carries this text in it.

The first argument is a folder that holds py-rattler and PyYAML. The others, and the JSON that is
printed, are as much of conda's own as shim/fetch/conda.c uses.
"""

from __future__ import annotations

import argparse
import asyncio
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

# Later files win.
SETTINGS_FILES = (
    "/etc/conda/.condarc",
    "/etc/conda/condarc",
    "~/.config/conda/.condarc",
    "~/.config/conda/condarc",
    "~/.conda/.condarc",
    "~/.conda/condarc",
    "~/.condarc",
    "~/.mambarc",
    "$CONDARC",
    "$MAMBARC",
)


def read_settings() -> dict[str, Any]:
    yaml = importlib.import_module("yaml")
    settings: dict[str, Any] = {}
    for name in SETTINGS_FILES:
        path = Path(os.path.expanduser(os.path.expandvars(name)))
        if path.is_file():
            try:
                settings.update(yaml.safe_load(os.path.expandvars(path.read_bytes())) or {})
            except (yaml.YAMLError, TypeError, ValueError) as error:
                raise ValueError(f"{path} is not a valid .condarc: {error}") from None
    return {key: value for key, value in settings.items() if value is not None}


def address_of(channel: str, settings: dict[str, Any]) -> str:
    """The user's mirror of the channel; else its name, which rattler looks up itself."""
    listed = [
        url for url in settings.get("channels", ()) if url.rstrip("/").endswith(f"/{channel}")
    ]
    mirrors: list[str] = settings.get("mirrored_channels", {}).get(channel) or listed
    base = (
        settings.get("custom_channels", {}).get(channel)
        or os.environ.get("CONDA_CHANNEL_ALIAS")
        or settings.get("channel_alias")
    )
    if mirrors:
        return mirrors[0]
    return f"{base.rstrip('/')}/{channel}" if base else channel


def export_network_settings(settings: dict[str, Any]) -> None:
    for scheme, proxy in settings.get("proxy_servers", {}).items():
        os.environ[f"{scheme.upper()}_PROXY"] = proxy
    bundle = os.path.expanduser(str(settings.get("ssl_verify")))
    if os.path.isfile(bundle):
        os.environ["SSL_CERT_FILE"] = bundle


async def create(options: argparse.Namespace) -> dict[str, Any]:
    settings = read_settings()
    export_network_settings(settings)
    rattler = importlib.import_module("rattler")
    client = rattler.Client.default_client()
    cache = Path(options.folder) / "cache"
    records = await rattler.solve(
        [address_of(options.channel, settings)],
        options.specs,
        gateway=rattler.Gateway(cache_dir=cache, client=client),
        # A build needs no driver, so the driver's age must not limit the release.
        virtual_packages=[
            p for p in rattler.VirtualPackage.detect() if "cuda" not in repr(p).lower()
        ],
    )
    if options.no_deps:
        names = {spec.split()[0] for spec in options.specs}
        records = [record for record in records if record.name.normalized in names]
    if not options.dry_run:
        await rattler.install(
            records, options.prefix, cache_dir=cache, client=client, show_progress=False
        )
    packages = [
        {
            "name": record.name.normalized,
            "version": str(record.version),
            "build_string": str(record.build),
            "size": record.size,
            "license": record.license,
        }
        for record in records
    ]
    return {"actions": {"LINK": packages, "FETCH": packages}}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("command", choices=["create"])
    parser.add_argument("specs", nargs="+")
    for option in ("--prefix", "--channel"):
        parser.add_argument(option)
    for flag in ("--yes", "--json", "--override-channels", "--dry-run", "--no-deps"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_intermixed_args()
    sys.path.insert(0, options.folder)
    try:
        answer = asyncio.run(create(options))
    except Exception as error:
        answer = {"exception_name": type(error).__name__, "message": str(error)}
    print(json.dumps(answer), flush=True)
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(0 if "actions" in answer else 1)


if __name__ == "__main__":
    main()
