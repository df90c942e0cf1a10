from scenario import begin, end, midway, own, seed, show

begin()
import os
import requests
midway(requests, "get")
import wandb
from wandb.sdk.data_types._private import MEDIA_TMP
from wandb.sdk.lib import runid

seed()
show(wandb.Settings().x_stats_pid == os.getpid())
show(os.path.isdir(MEDIA_TMP.name), os.path.isdir(wandb.Artifact._TMP_DIR.name))
own(MEDIA_TMP.name, wandb.Artifact._TMP_DIR.name, runid.generate_id(), runid.generate_fast_id())
end()
