/* What Python launches and templates tell the server. A Python template belongs to an interpreter
 * and some libraries, so the server must choose among several for each launch. */
#pragma once

#include "common/base.h"

/* Bit n is row n of the table of libraries. The modules of GPUFAST_IMPORTS follow the rows. */
typedef uint64_t library_set;

enum driver_wish {
    DRIVER_IF_SAFE, /* no run of the script is known */
    DRIVER_UNWANTED,
    DRIVER_WANTED
};

/* How a standby is to start the driver. The scripts that share a template differ in this. */
struct start_wish {
    enum driver_wish driver;
    int queues; /* these three: as in struct start_plan */
    int copy_queues;
    card_set cards;
    bool sees_one_card; /* so a script that has never run cannot want another */
};

/* Why a template did not suit a run. */
enum setback {
    SETBACK_NONE,
    SETBACK_DRIVER, /* the script set a variable that the standby's driver had read */
    SETBACK_INPUT,  /* an import would have seen something else; the next run may not */
    SETBACK_EFFECT, /* the script acts before it imports all of the libraries */
    SETBACK_STALE   /* a file that an import read has changed */
};

struct python_request {
    library_set libraries; /* that the script probably imports */
    uint64_t script;       /* a digest of its name and version */
    int launch;            /* its pid */
    int import_ms;         /* that the script's last run spent on listed libraries, or 0 */
    library_set shadowed;  /* by modules of the same names beside the script */
    bool forks_first_template;
    bool has_no_terminal; /* so its run may have a session of its own */
    struct start_wish start;
    int last_template; /* the id of the one that it has just had, or 0 */
    enum setback setback;
};

struct template_facts {
    int id;
    library_set has;
    library_set needs;     /* a run must import each of these before its first effect */
    library_set importing; /* what it is trying to add now */
    int needed_modules;    /* how many modules a run must ask for, which ranks the templates */
};
