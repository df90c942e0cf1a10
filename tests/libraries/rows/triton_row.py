from scenario import begin, end, midway, seed, show

begin()
import triton
midway(triton, "cdiv")
import triton.language
import triton.tools.disasm

seed()
show(triton.next_power_of_2(100), triton.language.float32)
end()
