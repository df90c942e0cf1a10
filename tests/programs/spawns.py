"""Starts a worker that uses a card, and prints whether the resource tracker has loaded the driver."""

import multiprocessing
import time
from multiprocessing import resource_tracker


def work():
    time.sleep(0.02)
    __import__("gpu").use_card()


if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process(target=work)
    worker.start()
    worker.join()
    with open(f"/proc/{resource_tracker._resource_tracker._pid}/maps") as maps:
        print("libcuda" in maps.read())
