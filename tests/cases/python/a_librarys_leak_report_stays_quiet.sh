#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import library'
native library <<'END'
extern int Py_AtExit(void (*)(void));
extern void *PyCapsule_New(void *, const char *, void (*)(void *));
static int alive;
static void release(void *capsule) { alive = 0; }
static void report(void) { if (alive) fputs("nanobind: leaked", stderr); }
void *make(void) { alive = 1; Py_AtExit(report); return PyCapsule_New(&alive, NULL, release); }
END
sed -i 's/CDLL\(.*\)/PyDLL\1; lib.make.restype = ctypes.py_object; kept = lib.make(), lambda: 0; ctypes.pythonapi.Py_DecRef(ctypes.py_object(kept[0])) if __import__("sys").getrefcount(kept[0]) > 2 else 0/' "$SITE/library.py"
job_is_served
