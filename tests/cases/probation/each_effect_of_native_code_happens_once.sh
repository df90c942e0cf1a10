#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("CHOICE")'
script first.py <<<'import library'
cat >effects <<'END'
writes or makes a file|FILE *file = fopen("marks", "a"); fputs("\n", file); fclose(file)
writes or makes a file|long file; __asm__ volatile("syscall" : "=a"(file) : "a"(2), "D"("marks"), "S"(02101), "d"(0666) : "rcx", "r11"); write(file, "\n", 1)
reads stdin|putchar(getchar())
starts a process|system("echo >>marks")
starts a thread|pthread_t thread; pthread_create(&thread, NULL, (void *)system, "echo >>marks"); pthread_join(thread, NULL)
uses a socket|listen(socket(2, 1, 0), 1)
takes a lock|flock(open("first.py", O_RDONLY), 2)
sends a signal|kill(getppid(), 0)
does not know|sigaction(SIGSYS, &(struct sigaction){.sa_handler = SIG_IGN}, NULL)
END
in_python_batch <<'END'
fed() { rm -f marks; echo abcdef | job; cat marks 2>&1; }
while IFS='|' read -r cause source; do
    library libeffect.so <<<"void act(void) { $source; }"
    script <<<"import ctypes, os; ctypes.CDLL('./libeffect.so').act()
os.environ['CHOICE'] = 'late'; import library; print(library.VALUE)"
    gpufast status --release >/dev/null && warm_up "$PYTHON" first.py
    taken_back "$cause" fed
done <effects
END
