import os

import pytest
from machine import SANITIZED, SUPPLIED, Machine, install_door, write
from mirror import Mirror
from real_machine import RealMachine

os.environ["PATH"] += f":{SUPPLIED}"


@pytest.fixture(scope="session")
def release_door(tmp_path_factory):
    return install_door(tmp_path_factory.mktemp("door"))


@pytest.fixture(scope="session")
def sanitized_door(tmp_path_factory):
    return install_door(tmp_path_factory.mktemp("door"), SANITIZED)


@pytest.fixture
def machine(tmp_path, sanitized_door):
    return Machine(tmp_path.resolve() / "m", sanitized_door)


@pytest.fixture
def real(tmp_path, release_door):
    return RealMachine(tmp_path.resolve() / "m", release_door)


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "mirror") as server:
        yield server


@pytest.fixture
def venv(real):
    """PyTorch for CUDA 12.6, with that toolkit installed and the front door still on 13.0."""
    real.install("12.6")
    real.shim("door")
    assert "cuda-13.0" in str((real.door / "view").readlink())
    return real.torch_venv()


@pytest.fixture
def native_project(real):
    """Sources that demand CUDA 12.6, an active PyTorch for it, and variables that name 13.0."""
    real.install("12.6")
    real.hello()
    write(
        real.work / "host.cpp",
        "#include <cuda_runtime_api.h>\n#include <cusparse.h>\nstatic_assert(CUDART_VERSION == 12060);\n",
    )
    real.env |= {
        "CUDA_HOME": real.system,
        "CUDA_PATH": real.system,
        "VIRTUAL_ENV": real.torch_venv(),
    }
