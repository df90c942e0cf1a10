/* Tells quickly which of many dicts, lists and sets have changed, and which code has run. A
 * template asks at the start and the end of each module, thousands of times, so Python is too slow
 * for it. */
#include "shim/python/host.h"

#include <stdlib.h>

enum { MAX_CONTAINERS = 1 << 20, INDEX_SIZE = 1 << 21, RECENT_CALLS = 1 << 12 };

/* One that has to be looked at, since nothing tells of its changes. */
struct polled {
    py container;
    uint32_t number;
    enum container_kind kind;
    uint64_t mark;  /* a dict's version, or a length */
    uint64_t items; /* a digest of a list's */
};

/* Only the parts of these arrays that are used take memory. */
static struct {
    uint32_t count;
    uint32_t polled_count;
    struct polled *polled;
    py *containers;
    uint32_t *index; /* a hash table of the watched dicts' numbers, plus one */
    char *has_changed;
    int watcher;

    py codes; /* these two lists: what has been called since heap_take_calls */
    py natives;
    const void **recent;
    size_t head_size;
} heap;

static size_t scatter(const void *address, size_t size)
{
    return ((uintptr_t)address * 0x9e3779b97f4a7c15U >> 32) % size;
}

/* Neighbours in memory stay neighbours here, so that few of the table's pages are touched. */
static uint32_t *index_of(py dict)
{
    size_t at = (uintptr_t)dict / 256 % INDEX_SIZE;
    while (heap.index[at] && heap.containers[heap.index[at] - 1] != dict)
        at = (at + 1) % INDEX_SIZE;
    return &heap.index[at];
}

static int see_change(int event, py dict, py key, py value)
{
    (void)event;
    (void)key;
    (void)value;
    uint32_t number = heap.count ? *index_of(dict) : 0;
    if (number)
        heap.has_changed[number - 1] = true;
    return 0;
}

static uint64_t mark_of(const struct polled *polled)
{
    /* Before 3.12 there are no watchers, and ma_version_tag is a dict's fourth word (PEP 509). */
    if (polled->kind == CONTAINER_DICT)
        return ((const uint64_t *)polled->container)[3];
    return (uint64_t)(polled->kind == CONTAINER_LIST ? cpython.PyList_Size
                                                     : cpython.PySet_Size)(polled->container);
}

static uint64_t items_of(const struct polled *polled)
{
    uint64_t digest = 0;
    for (uint64_t i = 0; polled->kind == CONTAINER_LIST && i < polled->mark; i++)
        digest = digest * 31 + (uintptr_t)cpython.PyList_GetItem(polled->container, (ssize_t)i);
    return digest;
}

static bool prepare(void)
{
    heap.polled = calloc(MAX_CONTAINERS, sizeof *heap.polled);
    heap.containers = calloc(MAX_CONTAINERS, sizeof(py));
    heap.index = calloc(INDEX_SIZE, sizeof *heap.index);
    heap.has_changed = calloc(MAX_CONTAINERS, 1);
    heap.watcher = cpython.PyDict_AddWatcher ? cpython.PyDict_AddWatcher(see_change) : 0;
    return heap.polled && heap.containers && heap.index && heap.has_changed && heap.watcher >= 0;
}

bool heap_track(py container, enum container_kind kind)
{
    if ((!heap.count && !prepare()) || heap.count == MAX_CONTAINERS)
        return false;
    heap.containers[heap.count] = container;
    if (kind == CONTAINER_DICT && cpython.PyDict_Watch) {
        *index_of(container) = ++heap.count;
        return cpython.PyDict_Watch(heap.watcher, container) == 0;
    }
    struct polled *polled = &heap.polled[heap.polled_count++];
    *polled = (struct polled){container, heap.count++, .kind = kind};
    polled->mark = mark_of(polled);
    polled->items = items_of(polled);
    return true;
}

py heap_changed(bool thorough)
{
    for (struct polled *polled = heap.polled; polled < heap.polled + heap.polled_count; polled++) {
        uint64_t mark = mark_of(polled);
        if (mark == polled->mark && (!thorough || items_of(polled) == polled->items))
            continue;
        polled->mark = mark;
        polled->items = items_of(polled);
        heap.has_changed[polled->number] = true;
    }
    py numbers = cpython.PyList_New(0);
    char *end = heap.has_changed + heap.count;
    for (char *at = heap.has_changed; numbers && at < end && (at = memchr(at, 1, end - at));) {
        *at = false;
        py number = cpython.Py_BuildValue("n", at - heap.has_changed);
        cpython.PyList_Append(numbers, number);
        cpython.Py_DecRef(number);
    }
    return numbers;
}

void heap_forget(void)
{
    heap.count = heap.polled_count = 0;
}

static void add_once(py list, py callee, const void *key)
{
    const void **recent = &heap.recent[scatter(key, RECENT_CALLS)];
    if (*recent != key)
        cpython.PyList_Append(list, callee);
    *recent = key;
}

static int see_call(py unused, void *frame, int event, py callee)
{
    enum { TRACE_CALL = 0, TRACE_C_CALL = 4 };
    (void)unused;
    if (event == TRACE_CALL && !watch_is_paused()) {
        py code = cpython.PyFrame_GetCode(frame);
        add_once(heap.codes, code, code);
        cpython.Py_DecRef(code);
    } else if (event == TRACE_C_CALL && !watch_is_paused()) {
        /* Its PyMethodDef, which follows the head, tells it from others. Its C function does not,
         * since pybind11 has one for all. */
        if (cpython.PyCFunction_GetFunction(callee))
            add_once(heap.natives, callee, *(void **)((char *)callee + heap.head_size));
        else
            cpython.PyErr_Clear();
    }
    return 0;
}

py heap_take_calls(void)
{
    py calls = heap.codes ? cpython.Py_BuildValue("NN", heap.codes, heap.natives) : NULL;
    heap.codes = cpython.PyList_New(0);
    heap.natives = cpython.PyList_New(0);
    memset(heap.recent, 0, RECENT_CALLS * sizeof *heap.recent);
    return calls;
}

void heap_trace(bool on, size_t head_size)
{
    heap.head_size = head_size;
    if (!heap.recent && (heap.recent = calloc(RECENT_CALLS, sizeof *heap.recent)))
        heap_take_calls();
    cpython.PyEval_SetProfile(on && heap.recent ? see_call : NULL, NULL);
}
