"""What is known of real libraries. Any other gets the slower treatment that is always right."""

# No run is served under these: they must see, or patch, each module as it is imported.
TOOLS = {"coverage", "pdb", "ipdb", "pudb", "debugpy", "pydevd", "trace", "gevent", "eventlet"}

# It is not even tried: it starts MPI's daemons.
STARTS_MPI = "mpi4py.MPI"

# The modules that go through the whole environment, and the prefix that each looks for.
VARIABLE_SCANNERS: dict[str, tuple[str, ...]] = {
    "tqdm.utils": ("TQDM_",),
    "fsspec.config": ("FSSPEC_",),
    "numba.core.config": ("NUMBA_",),
    "urllib.request": ("HTTP", "ALL_PROXY", "NO_PROXY", "FTP_PROXY"),
    "subprocess": (),
}

# Native libraries may read these without getenv, or have before the shim could watch.
NATIVE_PREFIXES = ("OMP_", "GOMP_", "KMP_", "ACC_", "MKL_", "OPENBLAS_", "GOTO_", "BLIS_", "OPENSSL_", "GLOG_",
                   "SETUPTOOLS_", "GFORTRAN_", "GLIBCXX_")

# The shell and the runners change these from launch to launch, and they configure nothing.
COUNTERS = ("_=", "OLDPWD=", "SHLVL=", "PARALLEL_", "SLURM_ARRAY_TASK_ID=", "SLURM_STEP", "GPUFAST_")

# These take entropy for the generators that entropy.py seeds again.
RESEEDED = ("random", "tempfile", "numpy.random.mtrand", "multiprocessing.process", "sympy.core.random",
            "sympy.core.symbol")
RESEEDED_NATIVE = ("libc10.so",)

# What these take is safe to share: it decides no result, or the library renews it after a fork.
SHARED = ("huggingface_hub.", "transformers.utils.hub", "torch.distributed._composable.contract",
          "scipy.stats._distribution_infrastructure", "sklearn.ensemble._hist_gradient_boosting.",
          "more_itertools.recipes")
SHARED_NATIVE = ("libcrypto",)
SEEDS_AN_ALLOCATOR = ("libarrow.so",)  # mimalloc, by getrandom; Arrow's own generators use std::random_device

# jemalloc does without this thread after a fork.
FORK_SAFE_THREAD = b"jemalloc_bg_thd\n"

# These draw from the shared generators: the number of a link, and the jitter of a retry.
DRAWS_FROM_RANDOM, DRAWS_FROM_NUMPY = "rich.style", "jax._src.clusters.k8s_cluster"

# The objects of these packages free only what the process's end frees too, so exit need not find them.
NOTHING_TO_FINALISE = ("torch.", "cupy", "jax", "numpy.", "multiprocessing.resource_tracker",
                       "multiprocess.resource_tracker", "joblib.externals.loky.backend.")

# These, with their submodules, ask for the process ID at import, and keep it only to notice a fork, or not at all.
ASK_FOR_PID = ("tempfile.", "logging.", "multiprocessing.heap.", "filelock.", "fsspec.", "joblib.", "psutil.")

# They look into `__main__` for names that no script has, or only keep it for later.
READ_MAIN = ("pkg_resources", "dill.")

# Their sys.excepthook prints an ordinary exception as Python's does.
PLAIN_EXCEPTHOOKS = ("exceptiongroup.",)

# What these commands say depends on the machine alone. ctypes.util, platform and NumPy run them.
MACHINE_QUERIES = {"ldconfig", "gcc", "cc", "ld", "objdump", "uname", "file", "lscpu", "which", "fc-list"}
