"""Popular source archives that do not use PyTorch give the same wheel with the hook as without."""

import zipfile

import pytest

NAMES = """
attrs certifi cffi charset-normalizer click colorama docopt decorator future idna iniconfig jinja2
jmespath lazy-object-proxy markupsafe mccabe more-itertools pyasn1 pluggy psutil pycparser
pyparsing python-dateutil pytz requests simplejson six tomli tqdm wrapt
"""


def contents(wheel):
    """A compiled file holds the name of pip's temporary directory, so only its size is compared."""
    with zipfile.ZipFile(wheel) as archive:
        return {
            entry.filename: entry.file_size if entry.filename.endswith(".so") else entry.CRC
            for entry in archive.infolist()
            if not entry.filename.endswith("/RECORD")
        }


@pytest.mark.parametrize("name", NAMES.split())
def test_the_wheel_is_the_same(real, name):
    venv, wheels = real.torch_venv(), []
    build = [venv / "bin/pip", "wheel", "--no-deps", "--no-cache-dir", f"--no-binary={name}", name]
    for way in ("disable", "enable"):
        real.shim(way, "--python", venv)
        assert "nvcc-shim:" not in real.run(*build, "-w", way, CFLAGS="-O0 -g0").text
        wheels += (real.work / way).iterdir()
    without, with_hook = map(contents, wheels)
    assert with_hook == without and len(without) > 2
