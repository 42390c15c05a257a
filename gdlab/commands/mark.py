import json
from argparse import Namespace

from gdcore.analysis.export import as_csv
from gdcore.data.tables import read_grid
from gdlab.commands import printable, warn
from gdlab.course.files import course
from gdlab.course.forms import read_form
from gdlab.course.marking import mark_all

KEYS = ("student", "challenge", "passed", "note")


def run(options: Namespace) -> int:
    challenges = course(options.course).challenges
    grid = read_grid(options.answers, options.sheet, options.encoding, strict=False)
    form = read_form(grid, options.student, options.link)
    marks, column = mark_all(form, challenges), form.names[form.student]
    if options.json:
        print(json.dumps([{key: getattr(one, key) for key in KEYS} for one in marks]))
        return 0

    facts = list(dict.fromkeys(name for one in marks for name in one.facts))
    lines = (
        [
            *map(printable, (one.student, one.challenge, "yes" if one.passed else "no", one.note)),
            *map(one.facts.get, facts),
            one.row,
        ]
        for one in marks
    )
    print(as_csv([*KEYS, *facts, "row"], lines).replace("\r\n", "\n"), end="")
    warn(f"{sum(one.passed for one in marks):,} of {len(marks):,} passed, with the IDs in the column {column}")
    return 0
