"""Runs every benchmark in this folder, one after another, and prints their tables."""

import os
import platform
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
    failed = []
    for script in sorted(Path(__file__).parent.glob("*.py")):
        # A module with no main block only serves the others.
        if script.name != Path(__file__).name and "__main__" in script.read_text(encoding="utf-8"):
            print(f"\n## {script.stem}\n", flush=True)
            if subprocess.run([sys.executable, script], check=False).returncode:
                failed.append(script.name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
