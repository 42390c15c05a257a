"""`streamlit`, but no picture or table is read while a file exists: held_server.py FILE run ...

Nor does the front page tire of waiting for its first paint. So a test can act meanwhile, on a machine of any speed.
"""

import sys
import time
from pathlib import Path

from streamlit.web import cli

from gdcore.data import tables
from gdlab.state.album import Upload
from gdlab.views import opening

HOLD = Path(sys.argv.pop(1))


def held(read):
    def wait_and_read(*arguments):
        while HOLD.exists():
            time.sleep(0.01)
        return read(*arguments)

    return wait_and_read


Upload.read, tables.read_grid = held(Upload.read), held(tables.read_grid)
opening.LONGEST_WAIT = 600
cli.main()
