"""Dependencies point one way, as the table in docs/architecture.md says."""

import re

from running import ROOT

ROW = re.compile(r"^\| `(?:host/)?(\w+)` \|.*\|(.*)\|$", re.MULTILINE)


def layers():
    """Each folder, with all that it may include. It can name only those above it."""
    text = (ROOT / "docs/architecture.md").read_text().partition("\n## ")[0]
    allowed = {}
    for name, needs in ROW.findall(text):
        allowed[name] = {name}.union(*(allowed[need] for need in re.findall(r"\w+", needs)))
    return allowed


def test_a_folder_includes_only_what_it_depends_on():
    allowed, strays = layers(), []
    for folder in [*(ROOT / "host").iterdir(), ROOT / "layouts", ROOT / "cl_kernels"]:
        for path in [*folder.rglob("*.[ch]"), *folder.rglob("*.cl")]:
            own = "cl_kernels" if path.suffix == ".cl" else folder.name
            included = re.findall(r'#include "(\w+/[\w/.]+)"', path.read_text())
            folders = {"cl_kernels" if x.endswith(".cl") else x.partition("/")[0] for x in included}
            strays += [f"{path} includes {name}" for name in folders - allowed[own]]
    assert strays == []


def test_the_reference_shares_nothing_with_the_kernels():
    assert layers()["reference"] == {"reference", "base", "include"}
