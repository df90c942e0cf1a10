#!/bin/bash
. "$(dirname "$0")/../python.sh"

# It has no Python frame of its own while it is imported.
library "$SITE/stranger.so" <<'END'
void *PyImport_ImportModule(const char *), *PyObject_CallMethod(void *, const char *, const char *, ...), *PyModule_Create2(void *, int);
int PyModule_AddObject(void *, const char *, void *);
static struct { long base[5]; const char *name, *doc; long size, rest[5]; } definition = {{1}, "stranger", "", -1};
void *PyInit_stranger(void)
{
    void *module = PyModule_Create2(&definition, 1013);
    PyModule_AddObject(module, "key", PyObject_CallMethod(PyImport_ImportModule("os"), "urandom", "i", 8));
    return module;
}
END
script <<<'import stranger; print(stranger.key.hex())'
draws_differ "takes entropy in stranger"
