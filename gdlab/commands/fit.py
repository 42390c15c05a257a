import json
from argparse import Namespace

from gdcore.analysis.diagnosis import diagnose
from gdcore.analysis.wording import formula, number
from gdcore.data.tables import read_table, select
from gdcore.fit import train
from gdcore.models.fitting import FitSettings
from gdlab.commands import printable, warn


def run(options: Namespace) -> int:
    decimal = {"point": ".", "comma": ","}.get(options.decimal)
    table = read_table(options.table, options.sheet)
    if len(table.sheets) > 1 and not options.sheet:
        warn(f"using the sheet {table.sheet}; --sheet chooses from {', '.join(table.sheets)}")
    chosen = select(table, options.x, options.y, decimal)
    data = chosen.data
    model = options.model or ("sigmoid" if data.classes else "linear")
    fitted = train(data, FitSettings.automatic(len(data), model, loss=options.loss, seed=options.seed))

    for row, reason in chosen.reasons[:20]:
        warn(f"left out row {row}: {reason}")
    if chosen.skipped > 20:
        warn(f"left out {chosen.skipped - 20:,} more rows")
    sentence = diagnose(fitted).sentence
    if options.json:
        result = {
            "model": fitted.settings.model,
            "params": dict(zip(fitted.names, fitted.params, strict=True)),
            "loss": fitted.loss,
            "status": fitted.status,
            "rows_used": len(data),
            "rows_skipped": chosen.skipped,
            "note": sentence,
        }
        print(json.dumps(result | ({"classes": data.classes} if data.classes else {})))
        return 0

    print(printable(formula(fitted)))
    if data.classes:
        print(printable(f"where 0 is {data.classes[0]} and 1 is {data.classes[1]}"))
    print(f"loss {number(fitted.loss, 6)} on {len(data):,} rows ({chosen.skipped:,} left out)")
    print(sentence)
    return 0
