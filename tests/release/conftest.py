import pytest
from running import BUILD, run


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="add what is new to the promises")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
