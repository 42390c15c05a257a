import json
from argparse import Namespace

from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.wording import counted, number
from gdcore.data.tables import Choices, Table, read_grid
from gdcore.run import Fit
from gdlab.commands import printable, warn
from gdlab.tables import DATE_ORDERS, DECIMALS, coefficient_rows, description, fit_settings, score, selected

LISTED = 20


def run(options: Namespace) -> int:
    grid = read_grid(options.table, options.sheet, options.encoding)
    if len(grid.sheets) > 1 and not options.sheet:
        warn(f"using the sheet {grid.sheet}; --sheet chooses from {', '.join(grid.sheets)}")
    rows = frozenset(options.leave_out), frozenset(options.put_back)
    choices = Choices(options.header_row, DECIMALS.get(options.decimal), DATE_ORDERS.get(options.dates), *rows)
    table = Table(grid, choices, wanted=[*options.x, options.y])
    chosen = selected(table, options.x, options.y, options.model, options.one)
    data, left_out = chosen.data, chosen.listed()
    fitted = Fit.trained(data, fit_settings(data, options.model, loss=options.loss, seed=options.seed))

    for note in (*grid.notes, *chosen.doubts):
        warn(note)
    for row, reason in left_out[:LISTED]:
        warn(f"left out row {row}: {reason}")
    if (more := chosen.unused - len(left_out[:LISTED])) > 0:
        warn(f"left out {more:,} more rows")
    sentence = diagnose(fitted).sentence
    if options.json:
        result = {
            "model": fitted.settings.model,
            "params": dict(zip(fitted.names, fitted.params, strict=True)),
            "coefficients": fitted.coefficients,
            "loss": fitted.loss,
            "status": fitted.status,
            "rows_used": len(data),
            "rows_skipped": chosen.skipped,
            "left_out": [{"row": row, "reason": reason} for row, reason in left_out],
            "note": sentence,
        }
        print(json.dumps(result | ({"classes": data.classes} if data.classes else {})))
        return 0

    lines = [[printable(cell) for cell in row] for row in coefficient_rows(fitted)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(printable(description(fitted)))
    for name, *values in lines:
        print(" ", name.ljust(widths[0]), *(text.rjust(n + 1) for text, n in zip(values, widths[1:], strict=True)))
    rows_used = f"{counted(len(data), 'row')} ({chosen.skipped:,} left out)"
    print(f"loss {number(fitted.loss, 6)} on {rows_used}; {score(fitted, data)}")
    print(sentence)
    return 0
