#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
int main(void)
{
    dprintf(7, "%d %d %d", fcntl(0, F_GETFD), fcntl(7, F_GETFD), fcntl(6, F_GETFD));
    dprintf(7, " %d", open("/", O_RDONLY));
    use_card(0);
}
C
in_batch <<<'warm ./job 7>/dev/null; equal "$(served ./job 7>&1 6>&- <&-)" "-1 0 -1 0"'
