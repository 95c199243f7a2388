import os
import shutil

import pytest
from machine import SANITIZED, SUPPLIED, Machine, install_door, write
from mirror import Mirror
from real_machine import RealMachine

os.environ["PATH"] += f":{SUPPLIED}"

# These come first, so that no processor is left alone with a long test at the end.
SLOWEST_FILES = [
    "test_machines",
    "test_fetch_real",
    "test_install_matrix",
    "test_lean_real",
    "test_pytorch_matrix",
    "test_build_systems_matrix",
    "test_install",
    "test_fetch_for_build",
    "test_pytorch",
    "test_schedules",
]


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.stem, len(ranks)))


@pytest.fixture(scope="session")
def release_door(tmp_path_factory):
    return install_door(tmp_path_factory.mktemp("door"))


@pytest.fixture(scope="session")
def sanitized_door(tmp_path_factory):
    return install_door(tmp_path_factory.mktemp("door"), SANITIZED)


@pytest.fixture
def machine(tmp_path, sanitized_door):
    return Machine(tmp_path.resolve() / "m", sanitized_door)


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    return tmp_path_factory.mktemp("trials")


def copy_trials(source, target):
    for trial in source.glob("cache/*/trial-*"):
        copy = target / trial.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(trial, copy)


@pytest.fixture
def real(tmp_path, release_door, trials):
    """The shim tries each compiler with each toolkit, which takes seconds; once a session will do."""
    machine = RealMachine(tmp_path.resolve() / "m", release_door)
    copy_trials(trials, machine.state)
    yield machine
    copy_trials(machine.state, trials)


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
