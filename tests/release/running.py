import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEFT_BUILD", ROOT / "build-test"))
JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())


def run(*words, status=0, cwd=None, feed="", **variables):
    """Gives what it printed. A variable that is None is unset."""
    merged = os.environ | variables
    done = subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        input=feed,
        env={name: str(value) for name, value in merged.items() if value is not None},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, f"{words}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def only(paths):
    (path,) = paths
    return path
