from scenario import begin, end, midway, own, show

begin()
import numpy
midway(numpy, "ones")
import torch
import logging
import multiprocessing.util
import os
import tempfile
import threading
import time

show(threading.main_thread().native_id == os.getpid(), multiprocessing.process.ORIGINAL_DIR, torch.ones(1))
show(multiprocessing.util.MAXFD)
show(logging.makeLogRecord({}).relativeCreated < 1000 * (time.time() - float(os.environ["BEGAN"])))
own(tempfile.mktemp(), multiprocessing.current_process().authkey.hex())
end()
