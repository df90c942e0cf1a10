/* What becomes of each attribute that a process has after execve, when a standby runs in its place.
 * docs/standbys.md explains the rows, shim/standby has a function for each, and
 * tests/cases/attributes a test. */
#pragma once

/* clang-format off */

/* A launch that has one of these starts as it would at the level `fast`. */
#define UNSERVABLE_ATTRIBUTES(X) \
    X(tracer) \
    X(address_space_limit) \
    X(children) \
    X(subreaper) \
    X(session_leader) \
    X(timers) \
    X(pending_signals) \
    X(seccomp_filter) \
    X(uncounted_seccomp_filters) \
    X(socket_activation) \
    X(many_descriptors) \
    X(record_locks) \
    X(early_constructors) \
    X(interposers) \
    X(python_rank)

/* A template serves only launches that have the same of each. */
#define EQUAL_ATTRIBUTES(X) \
    X(executable) \
    X(libraries) \
    X(library_folders) \
    X(driver_file) \
    X(argument_count) \
    X(variable_count) \
    X(cuda_variables) \
    X(start_variables) \
    X(credentials) \
    X(no_new_privs) \
    X(confinement) \
    X(namespaces) \
    X(cgroup) \
    X(session) \
    X(keyring) \
    X(stack_limit) \
    X(scheduling) \
    X(memory_settings) \
    X(processor_settings) \
    X(python_command) \
    X(python_signals)

/* The standby takes these from the launch, in this order. */
#define HANDED_ATTRIBUTES(X) \
    X(arguments_and_variables) \
    X(auxiliary_vector) \
    X(name) \
    X(umask) \
    X(folder) \
    X(priority) \
    X(affinity) \
    X(descriptors) \
    X(limits) \
    X(signal_state) \
    X(parent_death_signal) \
    X(process_group)

/* clang-format on */

enum equal_attribute {
#define ENUMERATE(name) EQUAL_##name,
    EQUAL_ATTRIBUTES(ENUMERATE)
#undef ENUMERATE
        EQUAL_COUNT
};
