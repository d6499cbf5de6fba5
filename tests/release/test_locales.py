import sys

from running import run

APP = """
import locale, sys, weft
locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
assert locale.localeconv()["decimal_point"] == ","
context = weft.Context(profile="cpu")
context.import_tunings(sys.stdin.read())
y = weft.leaky_relu(weft.tensor([[-1.0] * 16] * 2, context=context), slope=0.5)
print(context.statistics().last_variant, y.numpy().max())
"""


def test_an_app_with_decimal_commas_finds_the_commands_tunings(prefix, tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    case = ["leaky_relu", "2x16", "slope=0.5", "--profile=cpu", "--variant=general"]
    run(prefix / "bin/weft", "tune", *case, "--export", tmp_path / "tunings")
    heading, line = (tmp_path / "tunings").read_text().splitlines()
    tunings = "\n".join([heading, line.rpartition("\t")[0] + "\ttile"])
    assert run(sys.executable, "-c", APP, feed=tunings, LOCPATH=tmp_path) == "tile -0.5\n"
