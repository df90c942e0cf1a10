"""What each run does for itself, in the place of something that an import did once in the template.

An excuse in libraries.txt names the function. It gets the module, when the run has asked for that.
"""

import atexit
import os
import sys
import time

from .table import ENTRIES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

LISTED = {package for row, _, _ in ENTRIES for package in row}
REGISTER = atexit.register  # not the spy
AFTER_PROBATION: list[Callable[[], object]] = []
TORCH_STATE = "PyTorch's default dtype, device or mode"


def finished(name: str) -> Any:
    """Returns the module if its import has ended, or else None. A call into a half-imported library can crash."""
    module = sys.modules.get(name)
    return None if getattr(getattr(module, "__spec__", None), "_initializing", False) else module


def generator_states() -> dict[str, Any]:
    """Returns the states of the global random generators of `random`, NumPy and PyTorch, for those that are loaded."""
    states: dict[str, Any] = {}
    if hasattr(random := finished("random"), "getstate"):
        states["random"] = random.getstate()
    if hasattr(numpy := finished("numpy.random"), "mtrand"):
        state = numpy.mtrand._rand._bit_generator.state["state"]
        states["numpy"] = state["key"].tobytes(), state["pos"]
    if hasattr(torch := finished("torch"), "default_generator"):
        states["torch"] = torch.default_generator.get_state()
    return states


def has_drawn(before: dict[str, Any]) -> bool:
    now = generator_states()
    return any(name in now and not (state.equal(now[name]) if name == "torch" else state == now[name])
               for name, state in before.items())


def makes_tensors(natives: Iterable[Any]) -> bool:
    functions = getattr(getattr(finished("torch"), "_C", None), "_VariableFunctions", None)
    return functions is not None and any(
        each.__name__ in ("get_default_dtype", "is_grad_enabled", "_get_default_device")
        or (each.__name__[:2] != "__" and getattr(functions, each.__name__, None) is each) for each in natives)


def torch_state() -> object:
    native = sys.modules["torch._C"] if "torch._C" in sys.modules else None
    if not native:  # torch itself is being revealed, so no script can have changed it
        return PRISTINE
    return (str(native.get_default_dtype()), native._get_default_device(), native._len_torch_function_stack(),
            native._len_torch_dispatch_stack(), native.is_grad_enabled())


PRISTINE = ("torch.float32", "cpu", 0, 0, True)


def renew_older_modules() -> None:
    """Renews the standard modules that a .pth file may have imported, before any trial could note their acts."""
    for name, renew in (("logging", start_time), ("threading", main_thread), ("multiprocessing.process", process_key)):
        if name in sys.modules:
            renew(sys.modules[name])


def operator_libraries(writes: Iterable[Any]) -> list[tuple[set[str], Callable[[], object]]]:
    """Finds each torch.library.Library that an import has made, by the weakref.finalize that it leaves. Returns the
    names of its operators, and a function that takes them out of PyTorch's dispatcher. That is needed before anyone
    defines them again, because the dispatcher refuses an operator that it has."""
    torch: Any = sys.modules.get("torch")  # it may be hidden by the time that they are removed

    def remover(operators: set[str], native: Any) -> Callable[[], object]:
        def remove() -> None:
            native.reset()
            for space, _, name in (operator.partition(".")[0].partition("::") for operator in operators):
                vars(getattr(torch.ops, space)).pop(name, None)  # this cached object points into freed memory
        return remove

    libraries = [new.weakref() for place, _, _, new in writes
                 if place.name == "_registry" and getattr(getattr(new, "func", None), "__name__", "") == "_del_library"]
    return [(each._op_defs, remover(each._op_defs, each.m)) for each in libraries if each and hasattr(each.m, "reset")]


def register(function: Callable[..., object], /, *given: object, **named: object) -> None:
    """Calls atexit.register for a revealed import. weakref.finalize registers its one handler at its first use, and
    the run may have used it already, so that handler is not registered a second time."""
    if getattr(function, "__qualname__", "") == "finalize._exitfunc":
        finalize = getattr(function, "__self__")
        if finalize._registered_with_atexit:
            return
        finalize._registered_with_atexit = True
    REGISTER(function, *given, **named)


def renumber_finalizers(writes: Iterable[Any]) -> list[Callable[[], object]]:
    """Returns an action that gives an import's weakref.finalize objects new numbers. At exit they run from the newest
    to the oldest, and in stock they would be newer than those that the script made before the import."""
    made = [(key, new) for place, key, _, new in writes if place.name == "_registry" and type(new).__name__ == "_Info"]

    def renumber() -> None:
        for finalizer, info in made:
            info.index = next(finalizer._index_iter)

    return [renumber] if made else []


def maker_of_temporaries(tempfile: Any) -> Callable[..., None]:
    """Returns a TemporaryDirectory.__init__ that only chooses the name, since to make the directory is an effect."""
    begin = tempfile.TemporaryDirectory.__init__

    def choose(suffix: str | None, prefix: str | None, folder: str | None) -> str:
        name: str = os.path.abspath(tempfile.mktemp(suffix or "", "tmp" if prefix is None else prefix, folder))
        AFTER_PROBATION.append(lambda: os.mkdir(name, 0o700))
        return name

    def make(*given: object, **named: object) -> None:
        original, tempfile.mkdtemp = tempfile.mkdtemp, choose
        try:
            begin(*given, **named)
        finally:
            tempfile.mkdtemp = original

    return make


def working_directory(otherwise: object) -> object:
    try:
        return os.getcwd()
    except OSError:
        return otherwise


def start_time(logging: Any) -> None:
    logging._startTime = time.time_ns() if type(logging._startTime) is int else time.time()


def main_thread(threading: Any) -> None:
    threading._main_thread._native_id = os.getpid()


def process_key(process: Any) -> None:
    process.current_process().authkey = os.urandom(32)


def original_directory(process: Any) -> None:
    process.ORIGINAL_DIR = working_directory(None)


def most_descriptors(util: Any) -> None:
    util.MAXFD = os.sysconf("SC_OPEN_MAX")


def numpy_generator(mtrand: Any) -> None:
    mtrand._rand.__init__()


def torch_generator(native: Any) -> None:
    """Seeds the CPU's generator. Those of the cards are made at their first use, and so in the run."""
    native.default_generator.seed()


def torch_threads(native: Any) -> None:
    """Starts LLVM's OpenMP with PyTorch's number of threads. It forgets that number in a fork, and would otherwise
    start at its first use, by the variables that are set then."""
    native.init_num_threads()


def dynamo_debug_directory(config: Any) -> None:
    config._config["debug_dir_root"].default = config.default_debug_dir_root()


def inductor_directory(config: Any) -> None:
    """CUTLASS's directory may be given as a relative path, and that for Intel's cards is "" by default."""
    given = os.environ.get("TORCHINDUCTOR_CUTLASS_DIR")
    for name, entry in config._config.items():
        if name.endswith("xpu.cutlass_dir" if given is None else ".cutlass_dir"):
            entry.default = os.path.realpath(given or "")


def sympy_generators(random: Any) -> None:
    random.seed()


def sympy_dummies(symbol: Any) -> None:
    """Moves the number of the next Dummy by a random amount. Only upward, so that it cannot meet an existing one."""
    symbol.Dummy._base_dummy_index += int.from_bytes(os.urandom(3), "big")


def rich_directory(rich: Any) -> None:
    rich._IMPORT_CWD = working_directory("")


def rich_link_numbers(style: Any) -> None:
    """Draws rich's first link number again. If the script has seeded `random`, that advances it as in stock."""
    style._id_generator = style.count(style.getrandbits(24))


def session_id(hub: Any) -> None:
    hub.SESSION_ID = hub.uuid4().hex


def menu_width(helpers: Any) -> None:
    helpers.TERMINAL_WIDTH = helpers.shutil.get_terminal_size()[0]


def dateutil_year(parser: Any) -> None:
    info = parser.DEFAULTPARSER.info
    info._year = time.localtime().tm_year
    info._century = info._year // 100 * 100


def dill_ipython(dill: Any) -> None:
    if hasattr(builtins := sys.modules["builtins"], "__IPYTHON__"):
        dill.IS_IPYTHON = builtins.__IPYTHON__
        dill.ExitType = None
        vars(sys.modules["dill.source"])["IS_IPYTHON"] = dill.IS_IPYTHON


def fingerprints(fingerprint: Any) -> None:
    fingerprint.fingerprint_rng.seed()


def wandb_process(settings: Any) -> None:
    settings.Settings.model_fields["x_stats_pid"].default = os.getpid()
    settings.Settings.model_rebuild(force=True)


def retry_times(cluster: Any) -> None:
    """Draws the default delays again. If the script has seeded NumPy, that advances its generator as in stock."""
    numpy = cluster.np
    cluster.retry.__defaults__ = tuple(numpy.logspace(-1, 1, 5) * numpy.random.rand(5) if isinstance(
        default, numpy.ndarray) else default for default in cluster.retry.__defaults__)


def jax_colours(printer: Any) -> None:
    printer.CAN_USE_COLOR = printer._can_use_color()
