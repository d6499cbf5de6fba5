"""The ways to get Weft that build it from a git URL. Each takes minutes."""

import shutil
import sys

import pytest
from running import JOBS, ROOT, only, run

SCRIPT = "import weft; print(weft.relu(weft.tensor([-1.0, 2.0]) * 2).numpy())"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Of the tree as it stands, committed or not."""
    clone = tmp_path_factory.mktemp("clone")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    run("git", "init", "--initial-branch=main", cwd=clone)
    run("git", "add", "--all", cwd=clone)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All", cwd=clone)
    return clone.as_uri()


def test_fetch_content_builds_the_library_alone(url, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(app C)
        include(FetchContent)
        FetchContent_Declare(weft GIT_REPOSITORY {url} GIT_TAG main)
        FetchContent_MakeAvailable(weft)
        if(CMAKE_BUILD_TYPE OR TARGET weft_command)
          message(FATAL_ERROR "Weft has changed the app's build")
        endif()
        add_executable(app {ROOT}/examples/edges.c)
        target_link_libraries(app weft::weft)""")
    run("cmake", "-B", "build", cwd=tmp_path)
    run("cmake", "--build", tmp_path / "build", "--parallel", JOBS)
    assert run(tmp_path / "build/app") == "0 4 4 0\n0 0 4 4 0 0\n"


def test_pip_makes_a_wheel_of_a_git_url_with_the_module_and_the_command(url, tmp_path):
    tools, alone = tmp_path / "venv/bin", {"cwd": tmp_path, "PYTHONPATH": None}
    run(sys.executable, "-m", "venv", tools.parent, **alone)
    run(tools / "pip", "wheel", "--no-deps", f"git+{url}", **alone)
    run(tools / "pip", "install", only(tmp_path.glob("weft-*-py3-none-*.whl")), **alone)
    assert run(tools / "python", "-c", SCRIPT, **alone) == "[0. 4.]\n"
    assert "1 passed" in run(tools / "weft", "check", "relu", "2x3", **alone)
