#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app -Wl,--no-as-needed "$SHIM" -Wl,-rpath,"$BUILD" <<'END'
int main(void)
{
    for (int round = 0; round < 2; round++)
        use_card(0), gpufast_release_contexts();
}
END
run ./app
counts calls Reset 2
