"""The real py-rattler and conda-forge, for a user who has uv and neither pip nor conda."""

import pytest
from machine import SITE, write
from mirror import Mirror


@pytest.fixture
def fetch(real):
    real.tool("uv")
    (real.toolkits / "13.0").unlink()
    venv = real.torch_venv()
    (venv / SITE / "pip").unlink()
    return ["fetch", "--for-build", "--yes", "--torch", venv / SITE / "torch", "12.6"]


def test_a_build_gets_a_small_toolkit_by_the_users_own_settings(real, fetch):
    for index, (text, wanted) in enumerate([
        ("channel_alias: URL/alias", "/alias/conda-forge/"),
        ("custom_channels:\n  conda-forge: URL/custom/", "/custom/conda-forge/"),
        ("mirrored_channels:\n  conda-forge: [URL/copy]", "/copy/"),
        ("channels: [URL/conda-forge]\nproxy_servers: {http: 'URL'}", "http://"),
    ]):  # fmt: skip
        # A server each, since a client's last request can be read after it has given up.
        with Mirror(real.root / f"mirror-{index}") as mirror:
            condarc = write(real.home / ".condarc", text.replace("URL", mirror.url))
            real.shim(*fetch, status=1, NO_PROXY=None, no_proxy=None)
        assert mirror.requests and all(path.startswith(wanted) for path in mirror.requests)
    write(condarc, "channels: [")
    assert ".condarc is not a valid" in real.shim(*fetch, status=1).stderr
    condarc.unlink()

    real.shim(*fetch, seconds=600)
    assert int(real.run("du", "-sm", real.state).stdout.split()[0]) < 300
    real.nvcc("-rdc=true", real.hello(), NVCC_SHIM_CUDA="12.6")
    assert real.run("./a.out").stdout.split()[0] == "12060"
