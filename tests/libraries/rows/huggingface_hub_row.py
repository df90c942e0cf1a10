from scenario import begin, end, midway, seed, show

begin()
import huggingface_hub.utils
midway(huggingface_hub.utils, "build_hf_headers")
from huggingface_hub import HfApi, HfFileSystem, constants, hf_hub_url
import filelock
import rich

seed()
with filelock.FileLock("lock") as lock:
    show(hf_hub_url("a/b", "c"), constants.HF_HUB_CACHE, HfApi().endpoint)
    show(HfFileSystem() is HfFileSystem(), lock.is_locked)
show(rich._IMPORT_CWD)
end()
