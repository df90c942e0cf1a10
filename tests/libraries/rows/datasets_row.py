from scenario import begin, end, midway, own, seed, show

begin()
import pandas
midway(pandas, "concat")
__builtins__.__IPYTHON__ = True
import datasets
import dill
import multiprocess.util
from datasets import fingerprint

seed()
rows = datasets.Dataset.from_dict({"value": range(6)})
datasets.disable_progress_bars()
show(rows.map(lambda row: {"twice": 2 * row["value"]}, num_proc=2).shuffle(1)[:3], rows._fingerprint)
show(multiprocess.process.ORIGINAL_DIR, multiprocess.util.MAXFD, dill.source.IS_IPYTHON)
own(fingerprint.generate_random_fingerprint(), multiprocess.current_process().authkey.hex())
end()
