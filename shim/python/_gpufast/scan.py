"""Reads what a script does first: its imports of installed packages, and its constant variables.

The project's own modules and functions are looked through, and never run.
"""

import ast
import os
import re
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, ModuleSpec, PathFinder

from .harmless import Checker, Scope, Stop, text_of
from .origins import is_own, is_standard

# As the interpreter was before any import.
PATH: list[str] = []
FINDERS = [finder for finder in sys.meta_path if "editable" in repr(finder).lower()]
STARTED_WITH: set[str] = set()

trees: dict[bytes, ast.Module] = {}


class Step:
    """One statement to run ahead: an import, or a write to os.environ."""

    def __init__(self, source: str, place: str, importer: Scope = Scope("<string>", "", ""),
                 variables_seen: frozenset[str] = frozenset()) -> None:
        self.source, self.place, self.importer = source, place, importer
        self.variables_seen = variables_seen  # the script reads or sets them before this step
        self.follows_calls = True  # of the script's
        self.patches = ""  # what it was found to replace
        self.is_later = False

    def key(self) -> object:
        return self.source, self.importer.module == "__main__", self.variables_seen

    def module(self) -> str:
        return self.source.split()[1] if self.source.startswith(("import ", "from ")) else ""


def find(name: str, folders: list[str] | None = None) -> ModuleSpec | None:
    """Unlike importlib.util.find_spec, this imports no package."""
    if folders is not None:
        return PathFinder.find_spec(name.rpartition(".")[2], folders)
    return (BuiltinImporter.find_spec(name) or FrozenImporter.find_spec(name) or PathFinder.find_spec(name, PATH)
            or next(filter(None, (finder.find_spec(name, None) for finder in FINDERS)), None))


def folders_of(spec: ModuleSpec) -> list[str]:
    return list(spec.submodule_search_locations or ())


def is_own_module(name: str) -> bool:
    top = name.partition(".")[0]
    spec = None if top in STARTED_WITH else find(top)
    return bool(spec and any(map(is_own, [spec.origin or ""] if spec.has_location else folders_of(spec))))


class Scan:
    def __init__(self, event: str, target: str) -> None:
        self.steps: list[Step] = []
        self.sources: list[bytes] = []
        self.stop = ""
        self.checker = Checker()
        self.variables_set: set[str] = set()
        self.modules: dict[str, tuple[Scope, list[str]]] = {}
        try:
            if event == "cpython.run_module":
                self.run_module(target)
            elif event == "cpython.run_command":
                self.read(target.encode(), Scope("<string>", "__main__", ""))
            else:
                self.read_file(Scope(target, "__main__", ""))
        except Stop as stop:
            self.stop = str(stop)
        except RecursionError:
            self.stop = "its statements are nested too deeply"
        while self.steps and not self.steps[-1].module():
            self.steps.pop()

    def imports_left(self, indented: bool) -> list[str]:
        """The installed packages that the files name, and that are not loaded."""
        pattern = rb"(?m)(?:^|; )%s(?:import|from) (\w+)" % (rb"[ \t]*" if indented else b"")
        names = {name.decode(): None for source in self.sources for name in re.findall(pattern, source)}
        specs = (find(name) for name in names if name not in sys.modules and not is_own_module(name))
        return [spec.name for spec in specs if spec and not is_standard(spec.origin or "") and spec.has_location]

    def may_choose_card(self) -> bool:
        return any(b"CUDA_" in source for source in self.sources)

    def may_change_surroundings(self) -> bool:
        """No audit event tells of these, so a run that undoes them could not be warned."""
        pattern = rb"redirect_std|sys\.path\.insert|sys\.(stdout|stderr|path|path\[.*\]) *=[^=]"
        return any(re.search(pattern, source) for source in self.sources)

    def run_module(self, name: str) -> None:
        parent, folders = "", None
        for part in (*name.split("."), "__main__"):
            spec = find(part, PATH if name == "__main__" else folders)
            if not spec:
                break
            if spec.submodule_search_locations is None:
                if name != "__main__":  # a folder that is run keeps its own name there
                    self.steps.append(Step(f"sys.argv[0] = {spec.origin!r}", name))
                return self.read_file(Scope(spec.origin or "", "__main__", parent))
            parent, folders = f"{parent}.{part}".lstrip("."), folders_of(spec)
            self.import_module(parent, [], name, Scope("<frozen runpy>", "runpy", ""))
        raise Stop(f"{name} is not found")

    def read_file(self, scope: Scope) -> None:
        # What is read from a pipe would be lost to the interpreter.
        if not os.path.isfile(scope.path) or scope.path.startswith(("/dev/std", "/dev/fd/", "/proc/")):
            raise Stop(f"{scope.path} is no plain file")
        try:
            with open(scope.path, "rb") as file:
                source = file.read()
        except OSError as error:
            raise Stop(str(error))
        self.read(source, scope)

    def read(self, source: bytes, scope: Scope) -> None:
        self.sources.append(source)
        try:
            tree = trees.get(source) or trees.setdefault(source, ast.parse(source, scope.path))
        except (SyntaxError, ValueError):
            raise Stop(f"{scope.path} is no Python source")
        self.follow(tree.body, scope)

    def follow(self, statements: list[ast.stmt], scope: Scope) -> None:
        for statement in statements:
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                self.follow_import(statement, scope)
            elif isinstance(statement, ast.If) and (taken := self.branch(statement.test, scope)) is not None:
                self.follow(statement.body if taken else statement.orelse, scope)
            elif isinstance(statement, ast.Try):
                self.follow_try(statement, scope)
            elif not self.follow_variables(statement, scope):
                try:
                    self.checker.check(statement, scope)
                except Stop:
                    if not self.follow_call(statement, scope):
                        raise

    @staticmethod
    def branch(test: ast.expr, scope: Scope) -> bool | None:
        if ast.unparse(test) in ("__name__ == '__main__'", "'__main__' == __name__"):
            return scope.module == "__main__"
        return False if scope.dotted(test) == "typing.TYPE_CHECKING" else None

    def follow_try(self, statement: ast.Try, scope: Scope) -> None:
        """An import that fails ahead ends the steps, so only a missing package reaches a handler."""
        for inner in statement.body:
            name = (inner.names[0].name if isinstance(inner, ast.Import)
                    else inner.module if isinstance(inner, ast.ImportFrom) and not inner.level else None)
            if name and statement.handlers and not find(name.partition(".")[0]):
                self.follow(statement.handlers[0].body, scope)
                break
            self.follow([inner], scope)
        else:
            for handler in statement.handlers:
                if not all(isinstance(inner, (ast.Import, ast.ImportFrom, ast.Assign)) for inner in statement.body):
                    self.checker.check(handler, scope)
            self.follow(statement.orelse, scope)
        self.follow(statement.finalbody, scope)

    def follow_call(self, statement: ast.stmt, scope: Scope) -> bool:
        """Looks into main(), args = parse() or sys.exit(main())."""
        call = statement.exc if isinstance(statement, ast.Raise) else getattr(statement, "value", None)
        if isinstance(call, ast.Call) and scope.dotted(call.func) in ("sys.exit", "builtins.SystemExit"):
            call = call.args[0] if call.args else None
        if not isinstance(call, ast.Call) or scope.dotted(call.func) not in self.checker.definitions:
            return False
        function, home = self.checker.definitions.pop(scope.dotted(call.func))
        is_lazy = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in ast.walk(function))
        if isinstance(function, ast.ClassDef) or function.decorator_list or is_lazy:
            return False
        for argument in (*call.args, *call.keywords):
            self.checker.check(argument, scope)
        self.follow(function.body, home.inner(function))
        if isinstance(statement, ast.Expr) and statement.value is call:
            return True
        raise Stop(scope.place(statement))

    def follow_variables(self, statement: ast.stmt, scope: Scope) -> bool:
        """For a constant write to os.environ."""
        value = getattr(statement, "value", None)
        writes: list[tuple[str | None, str | None]] = []
        method = "__setitem__"
        if isinstance(statement, ast.Assign):
            writes = [(text_of(target.slice), text_of(value))
                      if isinstance(target, ast.Subscript) and scope.dotted(target.value) == "os.environ"
                      else (None, None) for target in statement.targets]
        elif isinstance(statement, ast.Expr) and isinstance(value, ast.Call):
            if scope.dotted(value.func) == "os.environ.setdefault" and len(value.args) == 2:
                writes, method = [(text_of(value.args[0]), text_of(value.args[1]))], "setdefault"
            elif scope.dotted(value.func) == "os.environ.update":
                writes = [(keyword.arg, text_of(keyword.value)) for keyword in value.keywords]
                for table in value.args:
                    writes[:0] = (zip(map(text_of, table.keys), map(text_of, table.values))
                                  if isinstance(table, ast.Dict) else [(None, None)])
        if not writes or any(None in write or write[0] in self.checker.variables_read for write in writes):
            return False
        for name, text in writes:
            self.variables_set.add(str(name))
            self.steps.append(Step(f"os.environ.{method}({name!r}, {text!r})", scope.place(statement), scope))
        return True

    def follow_import(self, statement: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        place = scope.place(statement)
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                self.import_module(alias.name, [], place, scope)
                top = alias.name.partition(".")[0]
                scope.names[alias.asname or top] = alias.name if alias.asname else top
            return
        base = scope.package.rsplit(".", statement.level - 1)[0] if statement.level else ""
        if statement.level and not base:
            raise Stop(place)
        module = ".".join(filter(None, (base, statement.module)))
        own = self.import_module(module, [alias.name for alias in statement.names], place, scope)
        for alias in statement.names:
            if alias.name == "*":
                scope.names.update(own)
            else:
                scope.names[alias.asname or alias.name] = own.get(alias.name, f"{module}.{alias.name}")

    def import_module(self, name: str, names: list[str], place: str, importer: Scope) -> dict[str, str]:
        """Gives the names of one of the project's own modules."""
        if not is_own_module(name):
            source = f"from {name} import {', '.join(names)}" if names else f"import {name}"
            seen = frozenset(self.checker.variables_read | self.variables_set)
            self.steps.append(Step(source, place, importer, seen))
            self.steps[-1].follows_calls = self.checker.has_called
            return {}
        scope, folders = self.look_through(name, place)
        for inner in names:
            if inner not in scope.names and folders and find(inner, folders):
                self.look_through(f"{name}.{inner}", place)
        return scope.names

    def look_through(self, name: str, place: str) -> tuple[Scope, list[str]]:
        parent = name.rpartition(".")[0]
        folders = self.look_through(parent, place)[1] if parent else None
        if name not in self.modules:
            spec = find(name, folders)
            if not spec or not (spec.origin or ".py").endswith(".py"):
                raise Stop(place)
            scope = Scope(spec.origin or "", name, name if folders_of(spec) else parent)
            self.modules[name] = scope, folders_of(spec)
            if spec.origin:
                self.read_file(scope)
            self.checker.definitions.update({f"{name}.{short}": self.checker.definitions[long] for short, long
                                             in scope.names.items() if long in self.checker.definitions})
        return self.modules[name]
