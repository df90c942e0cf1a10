#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import os, library; print(library.check()); open("last", "w").write(str(os.getpid()))'
echo 0 >last
while IFS='|' read -r cause source check; do
    package library <<<"import os, subprocess; answer = $source; check = lambda: $check"
    job_is_served "$cause"
done <<'END'
asks for its parent's process ID|os.getppid()|answer == os.getppid()
reads the process's name|open("/proc/self/comm").read()|answer
looks at a standard stream's file|os.readlink("/proc/self/fd/1")|answer
runs the command ['cat', 'last']|subprocess.check_output(["cat", "last"], text=True)|answer == open("last").read()
runs the command b'cp last copy'|os.system("cp last copy")|open("copy").read() == open("last").read()
imports: applied|subprocess.getoutput("uname -m"), subprocess.check_output(["cat", "--version"])|answer
END
