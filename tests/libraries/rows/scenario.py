"""What the scripts of this folder share. Each uses one row of the table of libraries; SCENARIO says how."""

import os
import sys

NAME = os.environ["SCENARIO"]
variables = dict(os.environ)
replaced = []


def begin():
    """Before the first import."""
    if NAME == "logging":
        import logging.config
        import warnings
        warnings.simplefilter("always")
        logging.config.dictConfig({
            "version": 1, "formatters": {"plain": {"format": "logged %(name)s %(levelname)s"}},
            "handlers": {"out": {"class": "logging.StreamHandler", "formatter": "plain", "stream": sys.stdout}},
            "root": {"handlers": ["out"], "level": "INFO"}})
    if NAME != "unseeded":
        import random
        random.seed(1)


def midway(holder, name):
    """Between a library's first import and a later one. It may replace the function holder.name."""
    torch = sys.modules.get("torch")
    if NAME == "defaults" and torch:
        torch.set_default_dtype(torch.float64)
        torch.set_default_device("cpu")
    elif NAME == "logging":
        begin()  # again, which disables the loggers that exist by now
    elif NAME == "again":  # after an effect there is no way back, and under a tracer nothing is given to a run
        open("effect", "w").close()
        sys.setprofile(lambda *_: None)
    elif NAME == "replaced":
        original = getattr(holder, name)

        def stand_in(*given, **named):
            stand_in.calls += 1
            return original(*given, **named)

        stand_in.calls = 0
        vars(stand_in).update(__name__=name, __qualname__=name, __doc__=original.__doc__)
        setattr(holder, name, stand_in)
        replaced.append((name, original, stand_in))


def seed(*seeders):
    sys.setprofile(None)
    for seeder in seeders if NAME != "unseeded" else ():
        seeder(1)


def show(*values):
    """These must be what they are without the shim."""
    if NAME != "unseeded":
        print(*values)


def own(*values):
    """No two runs may have the same of any of these."""
    for value in values if NAME == "unseeded" else ():
        print(repr(value).replace("\n", " "))


def end():
    """Shows what imports leave behind in the interpreter."""
    import logging
    import random
    import warnings
    own(random.random())
    show(random.random())
    modules = {name: module for name, module in sys.modules.items() if name not in sys.builtin_module_names}
    for name, original, stand_in in replaced:
        holders = [(each, vars(module).get(name)) for each, module in modules.items() if type(module) is type(sys)]
        show(stand_in.calls, sorted((each, value is original) for each, value in holders
                                    if value is original or value is stand_in))
    # An extension module that stays loaded for a second import does not import its own needs again.
    prefixes, packages = (("_sysconfigdata", "_cython", "cython_"), ()) if NAME == "plain" else (
        ("_", "cython_"), sys.stdlib_module_names)
    show(*sorted(name for name in modules if not name.startswith(prefixes) and name.split(".")[0] not in packages))
    show(*(f"{each}\n" for each in warnings.filters))
    show(*(f"{name} {logger.level} {logger.disabled} {logger.propagate} {len(logger.handlers)}\n"
           for name, logger in sorted(logging.root.manager.loggerDict.items()) if isinstance(logger, logging.Logger)))
    show([getattr(finder, "__name__", type(finder).__name__) for finder in sys.meta_path], sys.path)
    show(sorted(set(os.environ.items()) ^ set(variables.items())))
    with open("/proc/self/status") as status:  # but for the two signals that glibc keeps for itself
        show([int(line.split()[1], 16) & ~(3 << 31) for line in status if line.startswith("SigCgt")])
