"""A line of promises/ may never go. `./dev release -k promises --accept` adds the new ones."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import surface
from running import only, run

PROMISES = Path(__file__).with_name("promises")
TABLES = ("setups", "trials", "decisions")


@pytest.fixture
def assert_kept(request):
    def compare(name, facts):
        promised, facts = set((PROMISES / name).read_text().splitlines()), set(facts)
        if request.config.getoption("--accept"):
            promised |= facts
            (PROMISES / name).write_text("".join(f"{line}\n" for line in sorted(promised)))
        assert sorted(promised - facts) == [], "programs rely on these"
        assert sorted(facts - promised) == [], "if these are to be promises, run with --accept"

    return compare


def test_the_c_api(prefix, assert_kept):
    facts = list(surface.c_api(prefix))
    assert_kept("c.txt", facts)
    exported = run("nm", "-D", "--defined-only", "-j", only(prefix.rglob("libweft.so"))).split()
    assert set(exported) == {found[1] for fact in facts if (found := re.match(r"(\w+):", fact))}


def test_the_flags_and_the_ops(prefix, assert_kept):
    assert_kept("words.txt", surface.words(prefix / "bin/weft"))


def test_the_json_fields(prefix, tmp_path, assert_kept):
    assert_kept("json.txt", surface.json_fields(prefix / "bin/weft", tmp_path))


def test_the_python_api(assert_kept):
    assert_kept("python.txt", surface.python_api())


def rows_of(path):
    with closing(sqlite3.connect(path)) as database:
        return {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in TABLES}


def test_a_tuning_file_of_format_1_opens_whole(prefix, tmp_path):
    """Its device is this one once its setup says so, and then its decision must be followed."""
    weft, path = prefix / "bin/weft", shutil.copy(PROMISES / "tunings-1.sqlite", tmp_path)
    before = rows_of(path)
    run(weft, "tune", "neg", "64", "--profile=cpu", "--variant=general", WEFT_TUNING_DB=path)
    for table, rows in rows_of(path).items():
        assert before[table]
        assert set(before[table]) <= set(rows)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE decisions SET setup = (SELECT max(id) FROM setups)")
    case = ["run", "leaky_relu", "2x16", "slope=0.5", "--profile=cpu"]
    assert "variant general" in run(weft, *case, WEFT_TUNING_DB="")
    assert "variant tile" in run(weft, *case, WEFT_TUNING_DB=path)
