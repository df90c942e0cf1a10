"""Runs a template's imports under the guard of watch.c, and makes parts of them.

An import that does anything for which the table has no excuse ends this process, through
host.refuse_import. So a recorder is used only in a trial, which is a fork of the template.
"""

import sys
import time
from itertools import islice
from os import fsdecode, getcwd, sched_getaffinity

from . import filters, host, renewals, variables
from .parts import Part, Segment
from .places import HEAP_TYPE, NAMESPACE, Absent, is_cache, of_class
from .shelf import Obstacle
from .spies import Spies
from .streams import ORIGINALS, keep_stream, require_stream, terminal_probe
from .table import (EXCUSES, REPEATABLE, REPEATABLE_BELOW, SCANNERS, SELF_CONTAINED, SHARED_BY_NATIVES, STATELESS,
                    covers, excuses_of)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .places import Place
    from .shelf import Shelf

ACT_WORDS = host.act_words()
ACT_BITS = {word: 1 << number for number, word in enumerate(ACT_WORDS)}
# The acts that only this file can see. shim/guard/acts.h has the others.
SENTENCES = {"arguments": "reads sys.argv", "main": "uses __main__", "temporary": "makes a temporary directory",
             "clock": "reads the clock", "draw": "seeds a shared generator, or draws from it",
             "stack": "looks at its importer"}
CLOCKS = set(map(id, (time.monotonic, time.monotonic_ns, time.perf_counter, time.perf_counter_ns)))
STANDARD = tuple({f"{prefix}/{sys.platlibdir}/python{sys.version_info[0]}"
                  for prefix in (sys.base_prefix, sys.base_exec_prefix)})
IPYTHON_NAMES = {"__IPYTHON__", "get_ipython"}  # the built-ins that the act "ipython" looks for
LONGEST_NAME = 64
BUILT_IN = {None, "_gpufast.host", *sys.builtin_module_names}  # a method of a built-in type has None for its module


def is_standard(path: str) -> bool:
    return not path.startswith("/") or (path.startswith(STANDARD) and "-packages/" not in path)


def file_of(module: object) -> str:
    path = (host.namespace(module) or {}).get("__file__")
    return path if isinstance(path, str) else ""


def limits() -> bytes:
    with open("/proc/self/limits", "rb") as file:
        return file.read()


def names_in(code: CodeType) -> set[str]:
    """Returns every name by which the code could reach an attribute: its names, its short strings, which it may give
    to getattr, and the name of its own module."""
    if code.co_filename.startswith(("<frozen importlib", "<gpufast")):
        return set()
    names = set(code.co_names)
    for constant in code.co_consts:
        if type(constant) is str:
            if len(constant) < LONGEST_NAME and " " not in constant:
                names.add(constant)
        elif type(constant) is tuple or type(constant) is frozenset:
            names.update([each for each in constant if type(each) is str and len(each) < LONGEST_NAME])
    if code.co_name == "<module>":
        names.update([name.rpartition(".")[2] for name in code.co_names if "." in name])
    names.update(getattr(code, "co_qualname", "").split(".")[:-1])
    folder, _, file = code.co_filename.rpartition("/")
    names.add(folder.rpartition("/")[2] if file == "__init__.py" else file.removesuffix(".py"))
    return names


def stateful_call(natives: list[Any]) -> str:
    """Returns the name of a library's function among these that may keep something of a call, such as a registration
    that a second call would fail on. Returns "" if there is none."""
    for native in [each for each in natives if each.__module__ not in BUILT_IN]:
        module = str(getattr(native.__module__, "__name__", native.__module__))  # psutil's hold the module itself
        name = f"{module}.{native.__name__}"
        package = sys.modules.get(module.partition(".")[0])
        if not (package and is_standard(file_of(package))) and not covers(STATELESS, name):
            return name
    return ""


def is_patch(place: Place, key: object, old: object, new: object, part: Part) -> bool:
    """Whether another library's import might act differently with this write than without it."""
    if place.kind != NAMESPACE or type(key) is not str or not issubclass(type(place.holder), (type, type(sys))):
        return False
    if old is not Absent or issubclass(type(place.holder), type):
        return old is not Absent or place.package != part.package
    return not issubclass(type(new), type(sys)) and not place.is_lazy()  # a lazy package's names are caches


class Recorder:
    def __init__(self, shelf: Shelf, give_up: Callable[[Obstacle], None]) -> None:
        self.shelf, self.give_up = shelf, give_up
        self.spies = Spies(self)
        self.made: list[Part] = []
        self.outside = Part("")  # stands for the script, between two imports
        self.stack: list[tuple[str, Part]] = [("", self.outside)]  # the modules that are being imported
        self.segment = Segment(self.outside, 0)
        self.known = set(sys.modules)
        self.codes: dict[int, tuple[set[str], set[Part]]] = {}  # by id: the names in each, and for whom it ran
        self.kept_codes: list[CodeType] = []  # kept alive, so that no other code object gets one of those ids
        self.imports_of: dict[str, set[str]] = {}  # the modules that each module imports
        self.path, self.meta_path = sys.path, sys.meta_path
        self.modules_run: list[str] = []  # in this segment
        self.renewed: set[tuple[str, str]] = set()
        self.resumed_at = time.thread_time()
        self.note_start()

    # What the spies call.

    def act(self, word: str) -> None:
        module = self.stack[-1][0]
        if word not in excuses_of(module):
            host.refuse_import(SENTENCES[word].encode())
        self.use_excuse(module, word)

    def probe(self, about: str, question: Callable[[], object]) -> None:
        self.segment.probes.append((about, question, question()))

    def read_variable(self, name: bytes) -> None:
        self.segment.variables.setdefault(name, self.variables[0].get(name))

    def scan_variables(self, prefixes: tuple[bytes, ...], in_c: bool, about: str) -> None:
        before = {name: value for name, value in self.variables[in_c].items() if name.upper().startswith(prefixes)}
        self.segment.probes.append((about, lambda: variables.with_prefixes(prefixes, in_c), before))

    def put_off(self, function: Callable[..., object], result: Callable[[object], object]) -> Callable[..., object]:
        """Returns a spy that leaves a call to each run. `result` gets its first argument."""
        def spy(*given: object, **named: object) -> tuple[object]:
            self.segment.actions.append(lambda: function(*given, **named))
            return (result(given[0]),)
        return spy

    def seek(self, name: str, *_: object, **__: object) -> None:
        self.segment.part.sought.add(name)

    def imported(self, name: str, globals: dict[str, Any] | None = None, locals: object = None,
                 fromlist: tuple[str, ...] | None = (), level: int = 0) -> None:
        """Notes what an import statement needs. One for a module that is loaded already never reaches `enter`."""
        if level and globals:
            package = globals.get("__package__") or str(getattr(globals.get("__spec__"), "parent", ""))
            name = ".".join(filter(None, (package.rsplit(".", level - 1)[0], name)))
        self.need(name)
        for each in fromlist or ():
            if each == "*":
                self.segment.part.names.update(host.namespace(sys.modules.get(name)) or ())
            self.need(f"{name}.{each}")

    def enter(self, name: str, *_: object) -> tuple[object] | None:
        if (module := sys.modules.get(name)) is not None:  # as importlib.import_module asks
            self.need(name)
            return (module,)
        self.collect()
        if hidden := self.shelf.hidden(name):
            self.close_segment()
            self.reveal(hidden)
            self.note_start()
        outer = self.stack[-1][1]
        parents = [part for module, part in self.stack if module == part.name and (
            name == module or (name.startswith(module + ".") and module in sys.modules))]
        part = outer if name in sys.modules else parents[-1] if parents else Part(name)
        if part is not outer:
            outer.needs.add(part)
        self.stack.append((name, part))
        self.switch()
        self.need(name.rpartition(".")[0])
        return None

    def leave(self, name: str, *_: object) -> None:
        self.need(name.rpartition(".")[0])
        self.collect()
        part = self.stack[-1][1]
        if all(other is not part for _, other in self.stack[:-1]):
            self.finish(part)
        self.stack.pop()
        self.switch()
        self.need(name)

    # The making of parts.

    def reveal(self, part: Part) -> None:
        try:
            self.shelf.reveal(part)
        except Obstacle as obstacle:
            self.give_up(obstacle)
        self.known = set(sys.modules)

    def need(self, name: str) -> None:
        part = self.segment.part
        self.imports_of.setdefault(self.stack[-1][0], set()).add(name)
        is_new = name in sys.modules and name not in part.modules and name not in part.imported
        if is_new and name != "__main__" and not name.startswith(SHARED_BY_NATIVES):
            if name not in self.known:
                self.claim_modules()
            if (owner := self.shelf.part_of.get(name)) is not part:
                part.imported.add(name)
                part.needs.update([owner] if owner else [])

    def claim_modules(self) -> None:
        """Gives the new entries of sys.modules to the running part. To save time it looks only at the last few,
        where new ones are: importlib moves a module to the end when its import finishes."""
        if len(sys.modules) == len(self.known) and next(reversed(sys.modules)) in self.known:
            return
        new = {name for name in islice(reversed(sys.modules), 8) if name not in self.known}
        if len(self.known) + len(new) != len(sys.modules):
            new = sys.modules.keys() - self.known
            self.known &= sys.modules.keys()
        self.known |= new
        for name in sorted(name for name in new if not name.startswith(SHARED_BY_NATIVES)):
            self.segment.part.modules[name] = None
            self.shelf.part_of[name] = self.segment.part

    def use_excuse(self, module: str, word: str) -> None:
        if (module, word) not in self.renewed:
            self.renewed.add((module, word))
            name, renewal = excuses_of(module)[word]
            host.log(f"an excuse is used: {name} {word}".encode())
            if renewal:
                self.add_renewal(module, lambda: getattr(renewals, renewal)(sys.modules[module]))
            if word == "process" and module in SCANNERS:  # it reads /proc/self/environ
                self.scan_variables(SCANNERS[module], True, f"a variable that {module} looks for")

    def add_renewal(self, module: str, renew: Callable[[], object]) -> None:
        self.segment.actions.append(renew)
        self.segment.part.renewals.append((module, renew))

    def switch(self) -> None:
        """Charges what happens next to the module on top of the stack, and puts its excuses in force."""
        name, part = self.stack[-1]
        if part is not self.segment.part:
            self.close_segment()
            self.segment = Segment(part, self.shelf.segment_count)
            self.note_start()
        self.modules_run.append(name)
        host.excuse(name, sum(ACT_BITS.get(word, 0) for word in excuses_of(name)))
        self.resumed_at = time.thread_time()

    def note_start(self) -> None:
        self.variables = dict(dict.items(variables.python_table())), variables.table_of(host.variables())
        self.filters = [each for each in filters.current() if each is not self.spies.filter]
        self.generators = renewals.generator_states()

    def collect(self) -> None:
        """Takes what watch.c and heap.c have seen of the module that has been running."""
        (module, part), segment = self.stack[-1], self.segment
        part.seconds += time.thread_time() - self.resumed_at
        self.claim_modules()
        acts, records, notes = host.take_notes()
        part.files += records
        self.digest_acts(module, acts)
        for kind, text in {(note[:1], note[1:]) for note in notes.split(b"\0")[:-1]}:
            self.digest_note(kind, text)
        if self.spies.count_new_holders():
            self.act("arguments")
        codes, natives = host.take_calls()
        is_vouched = not any(name.partition(".")[0] in renewals.LISTED for name, _ in self.stack)
        for code in codes:
            names, users = self.codes.get(id(code)) or self.learn_code(code, is_vouched)
            if part not in users:
                users.add(part)
                part.names |= names
                if "modules" in names and "sys" in names and not is_standard(code.co_filename):
                    self.note_tests_of_modules(code)
        part.stateful_call = part.stateful_call or stateful_call(natives)
        if not CLOCKS.isdisjoint(map(id, natives)):
            self.act("clock")
        if not any(about == renewals.TORCH_STATE for about, _, _ in segment.probes) and renewals.makes_tensors(natives):
            self.probe(renewals.TORCH_STATE, renewals.torch_state)
        if (library := host.keeper_of_arguments(is_vouched)) and not is_standard(fsdecode(library)):
            host.refuse_import(b"loads %s, which keeps argv" % library)

    def learn_code(self, code: CodeType, is_vouched: bool) -> tuple[set[str], set[Part]]:
        names = names_in(code)
        if is_vouched and code.co_name == "<module>" and not is_standard(code.co_filename) and (
                not names.isdisjoint(("_getframe", "currentframe")) or {"inspect", "stack"} <= names):
            self.act("stack")
        self.kept_codes.append(code)
        return self.codes.setdefault(id(code), (names, set()))

    def note_tests_of_modules(self, code: CodeType) -> None:
        """Notes the listed libraries that the code names as strings, and whether each is loaded. A test such as
        `"torch" in sys.modules` must have the same answer in the run."""
        for name in code.co_consts:
            if type(name) is str and name.isascii() and name.replace(".", "").isidentifier() and (
                    host.library_of(name) and name.partition(".")[0] != self.segment.part.package):
                self.segment.part.tested.setdefault(name, name in sys.modules)

    def digest_acts(self, module: str, acts: int) -> None:
        questions: dict[str, tuple[str, Callable[[], object]]] = {
            "folder": ("the working directory", getcwd), "limits": ("a resource limit", limits),
            "processors": ("the set of processors", lambda: sched_getaffinity(0))}
        for word in (word for word, bit in ACT_BITS.items() if acts & bit) if acts else ():
            if word in excuses_of(module):
                self.use_excuse(module, word)
            else:
                host.log(f"{module} asks for {questions[word][0]}, so a run must have the same".encode())
                self.probe(*questions[word])

    def digest_note(self, kind: bytes, text: bytes) -> None:
        part = self.segment.part
        if kind == b"v":
            self.segment.native_variables.setdefault(text, self.variables[True].get(text))
        elif kind == b"s":
            self.segment.variables_set[text] = None, None
        elif kind == b"t":
            if "terminal" in excuses_of(module := self.stack[-1][0]):
                self.use_excuse(module, "terminal")
            else:
                self.probe("whether a stream is a terminal", terminal_probe(int(text)))
        elif (kind, text) == (b"l", b"/dev/shm") and "shared-memory" in excuses_of(self.stack[-1][0]):
            pass  # LLVM's OpenMP opens it only to see that it exists
        elif kind == b"l" and fsdecode(text) not in sys.path:  # search.py compares those
            part.files += host.describe_file(text, True)
        elif kind == b"h":
            action = host.take_handler(int(text))
            self.add_renewal(self.stack[-1][0], lambda: host.set_handler(int(text), action))
        elif kind == b"e" and not is_standard(path := fsdecode(text)):
            library = path.rpartition("/")[2].partition(".")[0].partition("-")[0]
            names, prefixes = (set(), SCANNERS[library]) if library in SCANNERS else variables.mentioned_in(path)
            self.segment.native_variables.update({name: self.variables[True].get(name) for name in names})
            if prefixes:
                self.scan_variables(prefixes, True, f"a variable that {library} may look for")

    def close_segment(self, thorough: bool = False) -> None:
        shelf, segment, part = self.shelf, self.segment, self.segment.part
        # OpenCV puts a copy in sys.path's place, which would lack the run's own entries.
        self.path[:], self.meta_path[:] = sys.path, sys.meta_path
        sys.path, sys.meta_path = self.path, self.meta_path
        if weakref := renewals.finished("weakref"):  # see renewals.register
            weakref.finalize._registered_with_atexit = False
        segment.writes = [write for write in shelf.places.take_writes(thorough) if not is_cache(write)]
        segment.actions += renewals.renumber_finalizers(segment.writes)
        for name in {name for place, *_ in segment.writes for name, each in ORIGINALS.items() if place.holder is each}:
            require_stream(segment, name)
        for place, key, old, _ in segment.writes:
            if key is None and isinstance(old, list):
                shelf.undo.append((shelf.fill_list, (place, old, old)))
            else:
                shelf.undo.append((place.put, (key, old)))
        self.shelf.lazy_submodules += [
            (part, place.package, place.name, key) for place, key, old, new in segment.writes
            if old is Absent and issubclass(type(new), type(sys)) and type(key) is str and place.is_lazy()]
        segment.patches = [(place.package, place.name, key)
                           for place, key, old, new in segment.writes if is_patch(place, key, old, new, part)]
        segment.variables_set = {name: variables.get(name) for name in segment.variables_set}
        now = [each for each in filters.current() if each is not self.spies.filter]
        if now != self.filters:
            segment.filters = self.filters, now
            shelf.undo.append((filters.replace, (self.filters,)))
        if renewals.has_drawn(self.generators):
            drawer = next((name for name in self.modules_run if "draw" in excuses_of(name)), "")
            self.use_excuse(drawer, "draw") if drawer else self.act("draw")
        self.modules_run = self.modules_run[-1:]
        if part is not self.outside and not segment.is_empty():
            part.segments.append(segment)
            shelf.segment_count += 1
            if segment.patches:
                shelf.patchers[segment.number] = segment
                shelf.patches_in_force |= 1 << segment.number
        self.segment = Segment(part, shelf.segment_count)
        self.note_start()
        self.resumed_at = time.thread_time()

    def can_stay_loaded(self, native: str) -> bool:
        """Whether this extension module can be kept while the run imports its package's Python a second time. It
        cannot if it imports that Python itself, since it would hold on to the first import's classes."""
        package = native.partition(".")[0]
        files = (file_of(sys.modules.get(name)) for name in self.imports_of.get(native, ())
                 if name.startswith(package + ".") and not native.startswith(name + "."))
        return covers(SELF_CONTAINED, native) and not any(path.endswith(".py") for path in files)

    def is_of_another(self, kind: type, part: Part) -> bool:
        owner = self.shelf.part_of.get(str(vars(kind).get("__module__")))
        return bool(owner and owner is not part and not owner.is_standard)

    def add_segment(self, part: Part) -> Segment:
        part.segments.append(Segment(part, self.shelf.segment_count))
        self.shelf.segment_count += 1
        return part.segments[-1]

    def finish(self, part: Part) -> None:
        for module in (module for module in part.modules if "ipython" in EXCUSES.get(module, ())):
            part.names -= IPYTHON_NAMES
            self.use_excuse(module, "ipython")
        self.close_segment(len(self.stack) == 2)
        part.patches_seen = self.shelf.patches_in_force
        # Code may reach a lazy package's submodule as an attribute. If that is loaded already, no import shows it.
        part.needs.update([owner for owner, package, holder, name in self.shelf.lazy_submodules if name in part.names
                           and owner.is_visible and owner is not part and part.may_use(package, holder, name)])
        for name in [name for name in part.modules if name not in sys.modules]:
            del part.modules[name], self.shelf.part_of[name]
        part.modules = {name: sys.modules[name] for name in part.modules}
        files = {name: file_of(module) for name, module in part.modules.items()}
        part.natives = [name for name, path in files.items() if path.endswith(".so")
                        and getattr(getattr(part.modules[name], "__spec__", None), "name", name) == name]
        part.is_standard = all(map(is_standard, files.values()))
        may_repeat = part.package in REPEATABLE or (part.package in REPEATABLE_BELOW and "." in part.name)
        part.is_firm = not part.is_standard and (
            (bool(host.library_of(part.name)) and not may_repeat)
            or not all(map(self.can_stay_loaded, part.natives)))
        written = [write for segment in part.segments for write in segment.writes]
        part.operators = renewals.operator_libraries(written)
        if "_dispatch_library" in part.names and not part.operators:  # an old PyTorch's cannot be undone
            part.stateful_call = "torch._C._dispatch_library"
        if part.stateful_call and not part.is_firm and not part.is_standard:
            host.log(f"{part.name} cannot be imported twice, since it calls {part.stateful_call}".encode())
            part.is_firm = True
        older = len(self.shelf.places.all)
        self.shelf.places.adopt(part.modules, written, part.package,
                                lambda holder, key, name: keep_stream(self.segment, holder, key, name))
        classes: dict[int, Any] = {id(place.holder): place.holder for place in self.shelf.places.all[older:]
                                   if issubclass(type(place.holder), type)}
        for kind in classes.values():
            # Adoption may reach a class of a part that is still being imported.
            owner = self.shelf.part_of.get(str(vars(kind).get("__module__")), part)
            owner.subclasses += [(base, kind) for base in of_class(kind, "__bases__")
                                 if base.__flags__ & HEAP_TYPE and self.is_of_another(base, owner)]
        self.shelf.parts.append(part)
        self.made.append(part)
