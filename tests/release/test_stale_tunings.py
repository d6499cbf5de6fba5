"""A tuning file that an earlier release wrote is a head start for this one."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from running import run

CASE = ["leaky_relu", "2x16", "slope=0.5", "--profile=cpu"]
OLD_ROWS = ("SELECT * FROM trials WHERE setup = 1", "SELECT * FROM decisions WHERE setup = 1")


def execute(path, *statements):
    with closing(sqlite3.connect(path)) as database, database:
        return [database.execute(statement).fetchall() for statement in statements]


def test_the_winner_of_a_released_file_is_noted_and_tried_first(prefix, tmp_path):
    weft = prefix / "bin/weft"
    path = shutil.copy(Path(__file__).with_name("promises") / "tunings-1.sqlite", tmp_path)
    before = execute(path, *OLD_ROWS)

    def messages_of_a_run():
        return run("sh", "-c", '"$@" 2>&1', "sh", weft, "run", *CASE, WEFT_TUNING_DB=path)

    # The export adds this machine's setup, whose device the released one is then given.
    run(weft, "tune", "--profile=cpu", "--export", "-", WEFT_TUNING_DB=path)
    execute(path, "UPDATE setups SET device = (SELECT device FROM setups WHERE id = 2)")
    assert "1 tuning in" in messages_of_a_run()

    found = json.loads(run(weft, "tune", *CASE, "--budget=1e-6", "--json", WEFT_TUNING_DB=path))
    assert [trial["choice"] for trial in found["searches"][0]["trials"]] == ["general", "tile"]
    assert "unused" not in messages_of_a_run()
    assert execute(path, *OLD_ROWS, "PRAGMA user_version") == [*before, [(1,)]]
