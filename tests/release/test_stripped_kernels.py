"""A phone's library embeds the kernels without their comments and indentation."""

import re

from running import ROOT, run


def test_a_space_takes_the_place_of_spaces_and_comments_and_nothing_else_changes(tmp_path):
    files = sorted(path for path in (ROOT / "cl_kernels").rglob("*") if path.is_file())
    names = ";".join(str(path.relative_to(ROOT)) for path in files)
    output = tmp_path / "embedded.c"
    settings = [f"-DROOT={ROOT}", f"-DFILES={names}", f"-DOUTPUT={output}", "-DSTRIP_COMMENTS=ON"]
    run("cmake", *settings, "-P", ROOT / "cmake/embed_kernels.cmake")
    arrays = re.findall(r"= {((?:0x..,)+)0};", output.read_text())
    for path, array in zip(files, arrays, strict=True):
        embedded = bytes.fromhex(array.replace("0x", "").replace(",", "")).decode()
        assert embedded == re.sub(r"(?s)(/\*.*?\*/| )+", " ", path.read_text()), path
