#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import os, sys, library; print(library.check())'
while IFS='|' read -r cause source check; do
    package library <<<"import gc, os, resource, signal, subprocess, sys, threading, time; $source; check = lambda: $check"
    job_is_served "$cause"
done <<'END'
leaves a descriptor open|file = open("job.py")|file.read(6)
leaves a child process|child = subprocess.Popen("uname", stdout=subprocess.DEVNULL)|child.wait()
leaves a Python thread|thread = threading.Thread(target=time.sleep, args=[9], daemon=True); thread.start()|thread.is_alive()
changes a signal's handling|signal.signal(signal.SIGUSR1, lambda *_: print("caught"))|signal.raise_signal(signal.SIGUSR1)
changes the folder|os.chdir("/")|os.getcwd()
changes the process's settings|resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); os.umask(0o77)|os.umask(0)
replaces a standard stream|sys.stdout = open(1, "w", closefd=False)|sys.stdout.name
sets a timer|signal.alarm(100)|signal.alarm(0) > 0
blocks a signal|signal.pthread_sigmask(signal.SIG_BLOCK, [10])|signal.pthread_sigmask(signal.SIG_BLOCK, [])
changes the collector's thresholds|gc.set_threshold(gc.get_threshold()[0] + 5)|gc.get_threshold()
changes sys.path|sys.path.insert(0, "/")|sys.path[0]
END
