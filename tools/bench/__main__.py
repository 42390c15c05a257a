import sys

from tools.bench import accuracy, browser, classroom, commands, engine

PARTS = {"engine": engine, "commands": commands, "browser": browser, "classroom": classroom, "accuracy": accuracy}

for name in sys.argv[1:] or PARTS:
    print(f"\n| {name} | measured |\n| --- | --- |")
    PARTS[name].measure()
