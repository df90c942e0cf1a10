#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libfirst.so <<<'__attribute__((constructor)) void first(int argc, char **argv, char **envp) { printf("%s%s", getenv("OMP_NUM_THREADS"), argv[1]); }'
program linked -Wl,--no-as-needed -lfirst <<<'int main(void) { use_card(0); }'
program openmp -fopenmp <<<'int main(int argc, char **argv) { use_card(0); printf("%d%s", omp_get_max_threads(), argv[1]); }'
runtime=(-L"$BUILD/sim" -l:libcudart.so.13)
g++ -x c++ - -o objects "${runtime[@]}" <<'C'
#include <iostream>
extern "C" int cudaDeviceSynchronize();
struct Early { Early() { std::cout << getenv("OMP_NUM_THREADS"); } } early;
int main(int, char **argv) { cudaDeviceSynchronize(), std::cout << argv[1]; }
C
gfortran -ffree-form -x f95 - -o fortran "${runtime[@]}" <<'F'
interface
subroutine sync() bind(c, name='cudaDeviceSynchronize')
end
end interface
character(4) word
call sync()
call get_command_argument(1, word)
read(*, *, iostat=i) n
print '(i1,a)', n, word
end
F
in_batch <<'S'
for name in linked openmp objects fortran; do
    OMP_NUM_THREADS=1 warm ./$name old
    equal "$name $(echo 3 | OMP_NUM_THREADS=3 served ./$name word)" "$name 3word"
done
S
