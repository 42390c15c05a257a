"""The `gdlab` command. Each subcommand imports only what it needs, so that all start quickly."""

import argparse
import importlib
import io
import sys
import warnings
from pathlib import Path

lazy from streamlit.web import cli

from gdcore.errors import InputError
from gdcore.models.catalogue import MODELS, OTHER_NAMES
from gdlab import ROOT
from gdlab.commands import warn


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="gdlab", description="Gradient Descent Lab")
    commands = top.add_subparsers(dest="command", required=True)
    commands.add_parser("app", help="open the dashboard; further options go to `streamlit run`")

    classify = commands.add_parser("classify", help="name the fruit in pictures, or say not sure")
    classify.add_argument("pictures", nargs="+", type=Path, metavar="PICTURE_OR_FOLDER")
    classify.add_argument("--model", type=Path, metavar="FILE", help="a model of your own classes")
    classify.add_argument("--csv", action="store_true", help="print CSV")

    train = commands.add_parser("train", help="train a model on pictures, one sub-folder a class")
    train.add_argument("pictures", type=Path, metavar="FOLDER_OR_ZIP")
    train.add_argument("--out", type=Path, metavar="FILE", required=True, help="where to save the model")

    fit = commands.add_parser("fit", help="predict one column of a table from others")
    fit.add_argument("table", type=Path, metavar="TABLE")
    fit.add_argument("--x", required=True, action="append", metavar="COLUMN", help="a name or a position; repeat it")
    fit.add_argument("--y", required=True, metavar="COLUMN")
    fit.add_argument("--model", choices=[*MODELS, *OTHER_NAMES], help="default: by what y holds")
    fit.add_argument("--loss", choices=sorted({loss for model in MODELS.values() for loss in model.losses}))
    fit.add_argument("--sheet", help="of a workbook; default: the first with numbers")
    fit.add_argument("--decimal", choices=["point", "comma"], help="settles numbers such as 1.234")
    fit.add_argument("--dates", choices=["day-first", "month-first"], help="settles dates such as 03/04/2024")
    fit.add_argument("--encoding", help="such as cp1251 or shift_jis; default: UTF-8, UTF-16 or Windows-1252")
    fit.add_argument("--header-row", type=int, metavar="ROW", help="from 1, or 0 if there is none")
    fit.add_argument("--leave-out", type=int, action="append", default=[], metavar="ROW")
    fit.add_argument("--put-back", type=int, action="append", default=[], metavar="ROW")
    fit.add_argument("--one", metavar="LABEL", help="which of two labels counts as 1")
    fit.add_argument("--seed", type=int, default=0)

    mark = commands.add_parser("mark", help="replay the links of a form's export, and print a grade sheet as CSV")
    mark.add_argument("answers", type=Path, metavar="ANSWERS")
    mark.add_argument("--course", type=Path, metavar="FILE", help="your own challenges; default: $GDLAB_COURSE")
    mark.add_argument("--student", metavar="COLUMN", help="a name or a position; default: the links' own IDs")
    mark.add_argument("--link", metavar="COLUMN", help="default: those with links")
    mark.add_argument("--sheet", help="of a workbook")
    mark.add_argument("--encoding", help="as for fit")

    for command in (classify, train, fit, mark):
        command.add_argument("--json", action="store_true", help="print JSON")
    return top


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["app"]:
        return int(cli.main(["run", str(ROOT / "streamlit_app.py"), *arguments[1:]], prog_name="streamlit"))

    warnings.filterwarnings("ignore", module="PIL")  # our own messages say the same, and name the file
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    options = parser().parse_args(arguments)
    try:
        return int(importlib.import_module(f"gdlab.commands.{options.command}").run(options))
    except (InputError, OSError) as error:
        warn(error)
        return 1
    except KeyboardInterrupt:
        return 130
