"""The command line, start-up included."""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gdlab import ASSETS
from gdlab.course.files import course
from tools.bench import compare, inputs, medians, report

PEER = """
import sys, pandas
from sklearn.linear_model import SGDRegressor
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv(sys.argv[1])
print(SGDRegressor().fit(StandardScaler().fit_transform(table[["x"]]), table["y"]).coef_)
"""
SAVE = "import sys, gdcore; gdcore.fit([1, 2, 3], [2, 4, 7]).save(sys.argv[1])"
PEAK_MB = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def python(*arguments: object) -> Callable[[], str]:
    command = [sys.executable, *map(str, arguments)]
    return partial(subprocess.check_output, command, text=True, stderr=subprocess.DEVNULL)


def measure() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, target in ((100, None), (1_000_000, 5)):
            (table := folder / "table.csv").write_bytes(inputs.table(rows))
            fit = ("-m", "gdlab", "fit", table, "--x", "x", "--y", "y")
            times = medians(python(*fit), python("-c", PEER, table), repeats=5)
            compare(f"`gdlab fit`, {rows:,} rows; pandas and `SGDRegressor`", times, target=target)
        report("its peak memory", f"{python('-c', PEAK_MB, *fit)().strip()} MB")

        for k in range(200):
            (folder / "set" / str(k % 2)).mkdir(parents=True, exist_ok=True)
            (folder / "set" / str(k % 2) / f"{k}.jpg").write_bytes(inputs.photo(640, 480))
        with (answers := folder / "answers.csv").open("w") as file:
            names = itertools.cycle(course().challenges)
            file.write("student,link\n")
            file.writelines(f"{k},/experiments?challenge={next(names)}&student={k}\n" for k in range(120))
        jobs = {
            "`gdlab mark`, 120 rows": python("-m", "gdlab", "mark", answers),
            "`run.save` of a line, with Vega's bundling": python("-c", SAVE, folder / "run.html"),
            "`import gdcore`": python("-c", "import gdcore"),
            "`gdlab --help`": python("-m", "gdlab", "--help"),
            "`gdlab classify`, 1 picture": python("-m", "gdlab", "classify", ASSETS / "banana.png"),
            "`gdlab classify`, 200 pictures": python("-m", "gdlab", "classify", folder / "set"),
            "`gdlab train`, 200 pictures": python("-m", "gdlab", "train", folder / "set", "--out", folder / "m.json"),
        }
        for what, seconds in zip(jobs, medians(*jobs.values(), repeats=3), strict=True):
            report(what, f"{seconds:.2f} s")
