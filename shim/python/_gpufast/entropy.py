"""Forked runs must not share random numbers or a process ID: who has taken them, and how each gets its own."""

import os
import sys

from .libraries import (ASK_FOR_PID, DRAWS_FROM_NUMPY, DRAWS_FROM_RANDOM, RESEEDED, RESEEDED_NATIVE,
                        SEEDS_AN_ALLOCATOR, SHARED, SHARED_NATIVE)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

# Through these a library takes entropy for itself.
GO_BETWEENS = ("random", "secrets", "uuid", "os")
GENERATORS = {"Random", "RandomState", "Generator", "MT19937", "PCG64"}
SEEDING = ("seed", "rand", "rng")  # in the names that code uses
TWISTER_BYTES = 624 * 4


def taker(frame: FrameType | None) -> str:
    """The module that is taking entropy. An extension module has no frame while it is imported."""
    while frame and frame.f_globals.get("__name__") in GO_BETWEENS and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    while frame and frame.f_code.co_filename.startswith("<frozen importlib"):
        if frame.f_code.co_name == "_load_unlocked":
            return str(frame.f_locals["spec"].name)
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")) if frame else ""


class Entropy:
    def __init__(self) -> None:
        self.unknown: list[str] = []  # what was taken, and where
        self.random_state: tuple[int, ...] | None = None

    def begin_step(self) -> None:
        self.random_state = sys.modules["random"].getstate() if "random" in sys.modules else None

    def hear(self, frame: FrameType | None, taken: bytes) -> None:
        name = taker(frame)
        if name == "random" and len(taken) == TWISTER_BYTES:
            self.random_state = sys.modules["random"].Random(int.from_bytes(taken, "little")).getstate()
        elif name not in RESEEDED and not name.startswith(SHARED):
            self.unknown.append(f"entropy in {name}")

    def hear_pid(self, frame: FrameType | None) -> None:
        name = taker(frame)
        if not f"{name}.".startswith(ASK_FOR_PID):
            self.unknown.append(f"its process ID in {name}")

    def hear_time(self, frame: FrameType | None) -> None:
        """Many a module notes the time. One that also speaks of seeds may be making one."""
        names = " ".join(frame.f_code.co_names + frame.f_code.co_varnames).lower() if frame else ""
        if any(word in names.replace("operand", "") for word in SEEDING) and not taker(frame).startswith(SHARED):
            self.unknown.append(f"the time, perhaps for a seed, in {taker(frame)}")

    def hear_native(self, library: str, source: str) -> None:
        known = RESEEDED_NATIVE + SHARED_NATIVE + (SEEDS_AN_ALLOCATOR if source == "getrandom" else ())
        if not os.path.basename(library).startswith(known):
            self.unknown.append("entropy in " + (os.path.basename(library) or "the interpreter"))

    def random_is_untouched(self, may_draw: bool) -> bool:
        random = sys.modules.get("random")
        if not random or random.getstate() == self.random_state:
            return True
        if not may_draw or not self.random_state:
            return False
        (expected := random.Random(0)).setstate(self.random_state)
        expected.random()
        return bool(random.getstate()[1][:-1] == expected.getstate()[1][:-1])  # all but the position

    def trouble(self, new_modules: list[str]) -> str:
        if self.unknown:
            return f"takes {self.unknown[0]}"
        if not (self.random_is_untouched(DRAWS_FROM_RANDOM in new_modules) and torch_is_untouched()
                and numpy_is_untouched(DRAWS_FROM_NUMPY in new_modules)):
            return "seeds a shared generator, or draws from it"
        for name in new_modules:
            if name in RESEEDED or name.startswith("numpy.random") or type(sys.modules[name]) is not type(sys):
                continue
            for key, value in list(vars(sys.modules[name]).items()):
                if type(value).__name__ in GENERATORS and key != "default_generator":
                    return f"keeps a generator in {name}.{key}"  # perhaps seeded from the clock
        return ""


def numpy_is_untouched(may_draw: bool) -> bool:
    numpy = sys.modules.get("numpy.random")
    if not numpy or not hasattr(numpy, "mtrand"):
        return True
    bits = numpy.mtrand._rand._bit_generator
    if bits._seed_seq is None:
        return False
    if may_draw:
        numpy.mtrand._rand.__init__()
        return True
    now, fresh = bits.state["state"], type(bits)(bits._seed_seq).state["state"]
    return bool(now["pos"] == fresh["pos"] and (now["key"] == fresh["key"]).all())


def torch_is_untouched() -> bool:
    """Its own seed has 53 bits, and people's have up to 32."""
    generator = getattr(sys.modules.get("torch"), "default_generator", None)
    if not generator:
        return True
    fresh = type(generator)().manual_seed(generator.initial_seed())
    return bool(generator.initial_seed() >> 32 and fresh.get_state().tolist() == generator.get_state().tolist())


def reseed() -> None:
    """`random` and `tempfile` do so by themselves after a fork, and the card's generators are not made yet."""
    if hasattr(numpy := sys.modules.get("numpy.random"), "mtrand") and numpy:
        numpy.mtrand._rand.__init__()
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.seed()
    if process := sys.modules.get("multiprocessing.process"):
        process.current_process().authkey = os.urandom(32)
    if sympy := sys.modules.get("sympy.core.random"):
        sympy.seed()
    if symbol := sys.modules.get("sympy.core.symbol"):
        symbol.Dummy._base_dummy_index += int.from_bytes(os.urandom(3), "big")
