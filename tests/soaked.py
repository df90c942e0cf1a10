"""A job of soak-standbys.sh. It spends a while on probation, and every third one has its effect there."""

import os
import sys
import time


def begin():
    with open("began", "a") as file:
        file.write(f"{sys.argv[1]} {os.path.basename(sys.argv[0])}\n")


is_taken_back = int(sys.argv[1]) % 3 == 0
print("held", flush=True)
until = time.monotonic() + 0.03
while time.monotonic() < until:
    pass
if is_taken_back:
    begin()
import gpu  # noqa: E402

if not is_taken_back:
    begin()
gpu.use_card()
