#!/bin/bash
. "$(dirname "$0")/../python.sh"

# The stand-ins take their entropy where the real ones do: in libc10.so, and in two modules of sympy.core.
native c10 <<<'unsigned long entropy(void) { unsigned long bits; getentropy(&bits, sizeof bits); return bits >> 11; }'
package torch <<'END'
import array, ctypes, c10
c10.lib.entropy.restype = ctypes.c_ulong
class Generator:
    def seed(self): return self.manual_seed(c10.lib.entropy())
    def manual_seed(self, seed):
        self.first = self.state = seed
        return self
    def initial_seed(self): return self.first
    def get_state(self): return array.array("Q", [self.state])
default_generator = Generator().seed()
def rand():
    default_generator.state += 1
    return default_generator.state
END
mkdir -p "$SITE/sympy/core"
echo 'import random; rng = random.Random(); seed = rng.seed' >"$SITE/sympy/core/random.py"
printf 'import random\nclass Dummy: _base_dummy_index = random.Random().getrandbits(40)\n' >"$SITE/sympy/core/symbol.py"
script <<'END'
import torch, sympy.core.random, sympy.core.symbol
print(torch.rand(), sympy.core.random.rng.random(), sympy.core.symbol.Dummy._base_dummy_index)
END
draws_differ "modules"

package drawer <<<'import torch; FIRST = torch.rand()'
script <<<'import drawer; print(drawer.FIRST)'
draws_differ "so each standby imports for itself"

package seeder <<<'import torch; torch.default_generator.manual_seed(42)'
script <<<'import seeder, torch; print(torch.rand())'
job_is_served "so each standby imports for itself"
