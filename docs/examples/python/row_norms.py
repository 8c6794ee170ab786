"""Records a kernel with the Builder, and runs it: row_norms.py [DEVICE]"""

import sys

import multiramp as mr
import numpy as np

b = mr.Builder("row_norms", float_mode="fast")
m, norms = b.input(mr.f32, 2, "m"), b.output(mr.f32, 1, "norms")
with b.parallel(m.shape[0]) as i:
    total = b.variable(0, mr.f32)
    with b.loop(m.shape[1]) as j:
        total += m[i, j] * m[i, j]
    norms[i] = mr.ops.sqrt(total)

device = mr.Device(sys.argv[1] if len(sys.argv) > 1 else "cpu")
kernel = mr.JIT().compile(b, device)

rows = np.array([[3, 4], [5, 12]], np.float32)
result = device.allocate([2], mr.f32)
kernel(rows, result)
print(result.read())
try:
    kernel(rows, np.zeros(1, np.float32))
except mr.Error as error:
    print(f"refused at line {error.location.line}: {error.message}")
