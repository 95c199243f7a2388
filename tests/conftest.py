import pytest
from machine import SANITIZED, Machine, install_door
from mirror import Mirror
from real_machine import RealMachine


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
        server.shutdown()
