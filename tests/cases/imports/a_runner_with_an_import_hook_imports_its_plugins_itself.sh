#!/bin/bash
. "$(dirname "$0")/../python.sh"

package plugin </dev/null
package runner <<'END'
import sys
class Hook:
    def find_spec(self, name, *_):
        print("rewrites", name) if name == "plugin" else None
def main():
    sys.meta_path.insert(0, Hook())
    import plugin
END
script <<<'import gpu, runner; gpu.use_card(); runner.main()'
job_is_served
