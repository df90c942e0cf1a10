#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import os, sys, library; print(library.check())'
while IFS='|' read -r cause source check; do
    package library <<<"import os, resource, signal, subprocess, sys, threading, time; $source; check = lambda: $check"
    job_is_served "$cause"
done <<'END'
leaves a descriptor open|file = open("job.py")|file.read(6)
leaves a child process|child = subprocess.Popen("true")|child.wait()
leaves a Python thread|thread = threading.Thread(target=time.sleep, args=[9], daemon=True); thread.start()|thread.is_alive()
changes a signal's handling|signal.signal(signal.SIGUSR1, lambda *_: print("caught"))|signal.raise_signal(signal.SIGUSR1)
changes the folder|os.chdir("/")|os.getcwd()
changes the process's settings|resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); os.umask(0o77)|os.umask(0)
replaces a standard stream|sys.stdout = open(1, "w", closefd=False)|sys.stdout.name
changes sys.path|sys.path.insert(0, "/")|sys.path[0]
END
