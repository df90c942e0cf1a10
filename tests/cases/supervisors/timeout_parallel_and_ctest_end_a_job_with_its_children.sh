#!/bin/bash
. "$(dirname "$0")/../supervisors.sh"

needs parallel ctest
printf 'add_test(t %s stay)\nset_tests_properties(t PROPERTIES TIMEOUT 1)\n' "$PWD/family" >CTestTestfile.cmake
in_supervised_batch <<'S'
for runner in 'timeout 1 ./family $0' 'HOME=. parallel --will-cite --timeout 1 ./family ::: $0' 'sed -i s/warm/stay/ CT*; ctest -Q'; do
    rm -f pids
    [[ $runner != *ctest* ]] || sed -i s/stay/warm/ CT*
    warm bash -c "${runner#*;}" warm
    bash -c "$runner" stay &
    await_family
    wait $! || true
    all_end
done
S
