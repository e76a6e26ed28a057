"""The window. A world's drawing imports only `drawing`, `board`, `canvas`, `geometry` and `palette`."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # the greeting would spoil `--json`
