#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<$'class Trainer:\n    hooks = []'
cat >jax_utils.py <<'END'
class Loud:
    def __del__(self):
        print("finalised")
END
library "$SITE/writer.so" <<'END'
void *PyType_FromSpec(void *), *PyModule_Create2(void *, int), PyObject_Free(void *);
int PyModule_AddObject(void *, const char *, void *);
static void finish(void *self) { puts("finalised natively"); }
static struct { int slot; void *function; } slots[] = {{52, finish}, {0}};
static struct { const char *name; int size, item_size; unsigned flags; void *slots; } type = {"writer.Writer", 64, 0, 0, slots};
static struct { long base[5]; const char *name, *doc; long size, rest[5]; } definition = {{1}, "writer", "", -1};
void *PyInit_writer(void)
{
    void *module = PyModule_Create2(&definition, 1013);
    PyModule_AddObject(module, "Writer", PyType_FromSpec(&type));
    return module;
}
END
script <<'END'
import io, sys, library, jax_utils
def generator():
    try:
        yield
    finally:
        print("finalised")
exec(sys.argv[1] if sys.argv[1:] else "")
END
in_python_batch <<'END'
warm_up job
works=("thing = jax_utils.Loud()" "thing = generator(); next(thing)"
    "thing = io.TextIOWrapper(sys.stdout.buffer); thing.write('finalised')" "thing = open(1, 'w', closefd=False); thing.write('finalised')")
"$PYTHON" -c 'import sys; sys.exit("t" in sys.abiflags)' && works+=("import writer; thing = writer.Writer()")
for work in "${works[@]}"; do
    for holder in "" "library.Trainer.hooks.append(generator)" "library.Trainer.hooks.append(thing); del thing"; do
        served_as_stock job "$work; $holder"
        [[ $holder == *"del thing" ]] || has out finalised
    done
done
END
