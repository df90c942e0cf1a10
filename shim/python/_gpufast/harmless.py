"""Whether a statement can affect an import that follows it. Nothing is run to find out."""

import ast

VALUE = "<value>"  # what a name stands for if it is no module, and nothing out of one
PARSER = "argparse.<object>"
PURE_CALLS = {
    *(f"builtins.{name}" for name in """abs all any bool bytes classmethod dict enumerate float frozenset int
      isinstance len list max min object print property range repr round set sorted staticmethod str sum super
      tuple vars zip Exception RuntimeError SystemExit TypeError ValueError""".split()),
    *"""abc.abstractmethod contextlib.contextmanager logging.getLogger os.cpu_count os.getcwd pathlib.Path
     re.compile sys.exit time.monotonic time.perf_counter time.time torch.inference_mode torch.no_grad""".split(),
}
PURE_PREFIXES = ("argparse.", "collections.", "dataclasses.", "enum.", "functools.", "math.", "os.path.", "typing.")
PURE_METHODS = set("""absolute append copy endswith exists expanduser extend format get items join keys lower
                   replace resolve split startswith strip update upper values""".split())
# Imports change these, so a statement that looks at them must do so at its own time.
CHANGED_BY_IMPORTS = ("os.environ", "os.getenv", "sys.modules", "sys.path", "sys.meta_path")
NEVER = (ast.Import, ast.ImportFrom, ast.With, ast.Delete, ast.Await, ast.Yield, ast.YieldFrom, ast.Global)


class Stop(Exception):
    """The scan ends at this place."""


class Scope:
    """What the names of a module or function stand for, as dotted names such as os.environ."""

    def __init__(self, path: str, module: str, package: str) -> None:
        self.path, self.module, self.package = path, module, package
        self.names = {"__name__": VALUE, "__file__": VALUE, "__doc__": VALUE}

    def inner(self, definition: ast.AST) -> "Scope":
        scope = Scope(self.path, self.module, self.package)
        scope.names = {**self.names, **{node.arg: VALUE for node in ast.walk(definition) if isinstance(node, ast.arg)}}
        return scope

    def dotted(self, node: ast.AST | None) -> str:
        if isinstance(node, ast.Name):
            return self.names.get(node.id, "builtins." + node.id)
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        if isinstance(node, ast.Subscript):
            return self.dotted(node.value) + ".<item>"
        return PARSER if isinstance(node, ast.Call) and self.dotted(node.func).startswith("argparse.") else VALUE

    def place(self, node: ast.AST) -> str:
        return f"{self.path.rpartition('/')[2]}, line {getattr(node, 'lineno', 1)}"


def text_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def variable_read(node: ast.AST, scope: Scope) -> tuple[str | None, list[ast.expr]]:
    """The name that this expression reads from the environment, and its other operands."""
    if isinstance(node, ast.Call) and node.args and scope.dotted(node.func) in ("os.environ.get", "os.getenv"):
        return text_of(node.args[0]), node.args[1:] + [keyword.value for keyword in node.keywords]
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load) and scope.dotted(node.value) == "os.environ":
        return text_of(node.slice), []
    if isinstance(node, ast.Compare) and [scope.dotted(other) for other in node.comparators] == ["os.environ"]:
        return text_of(node.left), []
    return None, []


class Checker:
    def __init__(self) -> None:
        self.definitions: dict[str, tuple[ast.FunctionDef | ast.ClassDef, Scope]] = {}
        self.variables_read: set[str] = set()
        self.entered: list[str] = []
        self.has_called = False

    def check(self, node: ast.AST, scope: Scope) -> None:
        """Raises Stop unless the node is harmless, and notes the names that it binds."""
        variable, operands = variable_read(node, scope)
        children = list(ast.iter_child_nodes(node))
        if variable:
            self.variables_read.add(variable)
            children = [*operands]
        elif isinstance(node, NEVER) or (isinstance(node, ast.Return) and not self.entered):
            raise Stop(scope.place(node))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            return self.define(node, scope)
        elif isinstance(node, ast.Lambda):
            scope = scope.inner(node)
        elif isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Assign)):
            children.reverse()  # the names are bound first, or last
        elif isinstance(node, ast.Call):
            self.check_call(node.func, scope)
            for argument in node.args + [keyword.value for keyword in node.keywords]:
                self.check_body(scope.dotted(argument))  # as argparse calls its type=
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            if node.id == "__requires__":  # pkg_resources looks for it
                raise Stop(scope.place(node))
            scope.names[node.id] = VALUE
        elif isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
            name = scope.dotted(node)
            is_written = isinstance(node.ctx, ast.Store) and not name.startswith((VALUE, PARSER))
            if is_written or name in CHANGED_BY_IMPORTS:
                raise Stop(scope.place(node))
        for child in children:
            self.check(child, scope)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            meaning = scope.dotted(node.value)
            scope.names[node.targets[0].id] = VALUE if meaning.startswith((VALUE, "os.environ")) else meaning

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, scope: Scope) -> None:
        for decorator in node.decorator_list:
            self.check(decorator, scope)
            self.check_call(decorator.func if isinstance(decorator, ast.Call) else decorator, scope)
        if isinstance(node, ast.ClassDef):
            inner = scope.inner(node)
            for part in (*node.bases, *node.keywords, *node.body):
                self.check(part, inner)
        else:
            for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
                self.check(default, scope)
        scope.names[node.name] = name = f"{scope.module}.{node.name}@{node.lineno}"
        if not isinstance(node, ast.AsyncFunctionDef):
            self.definitions[name] = node, scope

    def check_call(self, function: ast.expr, scope: Scope) -> None:
        name = scope.dotted(function)
        self.has_called = True
        is_pure = (name in PURE_CALLS or name.startswith(PURE_PREFIXES)
                   or (name.startswith(VALUE + ".") and name.rpartition(".")[2] in PURE_METHODS))
        if not is_pure and name not in self.definitions:
            raise Stop(scope.place(function))
        self.check_body(name)

    def check_body(self, name: str) -> None:
        """For a function or class of the project's own that may be called."""
        if name not in self.definitions or name in self.entered:
            return
        definition, scope = self.definitions[name]
        is_class = isinstance(definition, ast.ClassDef)
        self.entered.append(name)
        try:
            for function in definition.body if is_class else [definition]:
                inner = scope.inner(function)
                for statement in function.body if isinstance(function, ast.FunctionDef) else []:
                    self.check(statement, inner)
            for base in definition.bases if isinstance(definition, ast.ClassDef) else []:
                self.check_call(base, scope)
        finally:
            self.entered.pop()
