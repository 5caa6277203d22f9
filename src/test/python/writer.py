"""Uses a dir as PySpark's workers do, as fast as it can, until a file appears.

The arguments are the dir and that file. It prints how many rounds it made.
"""

import shutil
import sys
from pathlib import Path

top, stop = Path(sys.argv[1]), Path(sys.argv[2])
rounds = 0
while not stop.exists():
    rounds += 1
    (top / str(rounds)).mkdir()
    for name in "abc":
        (top / str(rounds) / name).write_text(str(rounds))
    for earlier in range(max(1, rounds - 5), rounds + 1):
        assert (top / str(earlier) / "c").read_text() == str(earlier)
    if rounds > 5:
        # As in PySpark. A switch between its look at the dir and its opening it leaves the dir.
        shutil.rmtree(top / str(rounds - 5), ignore_errors=True)
for left in top.iterdir():
    shutil.rmtree(left)
print(rounds)
