"""What `cmake --install` and `cpack` give, used from outside the checkout."""

import re
import shlex

import pytest
from running import BUILD, JOBS, ROOT, only, run

PROGRAM, PRINTED = ROOT / "examples/squeeze_excite.c", "0.119 1.000 2.642\n"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wno-missing-field-initializers", "-Werror"]


def libraries(prefix):
    return only(prefix.rglob("libweft.a")).parent


def flags(prefix, *asked):
    folder = libraries(prefix) / "pkgconfig"
    return shlex.split(run("pkg-config", *asked, "weft", PKG_CONFIG_PATH=folder))


def test_pkg_config_links_the_shared_library_by_its_soname(prefix, tmp_path):
    run("cc", PROGRAM, "-o", tmp_path / "app", *flags(prefix, "--cflags", "--libs"))
    assert re.search(r"NEEDED +libweft\.so\.1\n", run("objdump", "-p", tmp_path / "app"))
    assert run(tmp_path / "app", LD_LIBRARY_PATH=libraries(prefix)) == PRINTED


def test_pkg_config_has_all_that_the_static_library_needs(prefix, tmp_path):
    static = flags(prefix, "--static", "--cflags", "--libs")
    static[static.index("-lweft")] = "-Wl,--whole-archive,-l:libweft.a,--no-whole-archive"
    run("cc", PROGRAM, "-o", tmp_path / "app", *static)
    assert run(tmp_path / "app") == PRINTED


def test_the_installed_examples_build_with_find_package(prefix, tmp_path):
    run("cmake", prefix / "share/doc/weft/examples", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", tmp_path, "--parallel", JOBS)
    assert run(tmp_path / "squeeze_excite") == PRINTED


def test_find_package_has_the_static_library_as_a_component(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(app C)
        find_package(weft 1 REQUIRED COMPONENTS static)
        add_executable(app {PROGRAM})
        target_link_libraries(app weft::weft_static)""")
    run("cmake", ".", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", tmp_path)
    assert "libweft" not in run("objdump", "-p", tmp_path / "app")
    assert run(tmp_path / "app") == PRINTED


def test_no_installed_text_names_the_checkout_or_the_prefix(prefix):
    run("grep", "-rlIF", "-e", ROOT, "-e", prefix.parent, prefix, status=1)


def test_the_static_library_defines_only_wefts_names(prefix):
    listing = run("nm", "-g", "--defined-only", libraries(prefix) / "libweft.a")
    names = re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE)
    assert "weft_model_load" in names
    assert [name for name in names if not name.startswith("weft_")] == []


@pytest.mark.parametrize("language", [("cc", "-xc", "-std=c11"), ("c++", "-xc++", "-std=c++11")])
def test_each_header_compiles_alone(prefix, language):
    headers = list((prefix / "include/weft").iterdir())
    assert headers
    for header in headers:
        source = f"#include <weft/{header.name}>\n"
        run(*language, *STRICT, "-fsyntax-only", "-I", prefix / "include", "-", feed=source)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_macros_work_in_cpp(prefix, tmp_path, compiler):
    source, linking = ROOT / "tests/release/macros.cpp", flags(prefix, "--cflags", "--libs")
    run(compiler, "-std=c++20", "-O2", *STRICT, source, "-o", tmp_path / "app", *linking)
    assert run(tmp_path / "app", LD_LIBRARY_PATH=libraries(prefix)) == "3 5\n"


def test_the_man_page_has_the_flags_and_the_ops(prefix):
    page = prefix / "share/man/man1/weft.1"
    assert run("sh", "-c", 'groff -man -ww -z "$0" 2>&1', page) == ""
    text = run("groff", "-man", "-Tascii", "-P-cbou", page)
    for phrase in ["--budget SECONDS", "pixel_shuffle x", "mode=dcr|crd", "WEFT_TUNING_DB"]:
        assert phrase in text


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("weft be", "bench"),
        ("weft --profile mali check pixel_s", "pixel_shuffle"),
        ("weft tune relu --bu", "--budget"),
        ("weft check --profile a", "amd adreno"),
        ("weft check conv2d --variant wi", "winograd"),
        ("weft run pad x.npy mode=re", "reflect replicate"),
        ("weft run conv2d x.npy w.npy gr", "groups="),
        ("weft run relu 2x3:f16:nh", "nhwc"),
        ("weft run add a b then=si", "sigmoid silu sin sinh sign"),
        ("weft run relu x.npy -o t", ""),
    ],
)
def test_completion(prefix, line, offers):
    script = 'source "$0"; COMP_LINE=$1 COMP_POINT=${#1} _weft; echo "${COMPREPLY[*]}"'
    completion = prefix / "share/bash-completion/completions/weft"
    assert run("bash", "-c", script, completion, line).strip() == offers


def test_the_debian_package_has_its_dependencies_and_runs(tmp_path):
    run("cpack", "-B", tmp_path, cwd=BUILD)
    package = only(tmp_path.glob("weft_*.deb"))
    assert "libsqlite3-0" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert "2 passed" in run(tmp_path / "root/usr/bin/weft", "check", "relu", "2x3", "--count=2")
