"""The sandbox as a child of `sluice serve`, which starts smaller than the command: PORT STATE_FILE."""

import sys
from pathlib import Path

from annotation_app.sandbox.server import open_sandbox
from proxy_tasks.errors import InputError

try:
    with open_sandbox(int(sys.argv[1]), Path(sys.argv[2])) as server:
        server.serve_forever()
except InputError as error:
    sys.exit(str(error))
