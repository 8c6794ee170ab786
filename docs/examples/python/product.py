"""Multiplies matrices with plain loops: product.py [DEVICE]"""

import sys

import multiramp
import numpy as np

device = sys.argv[1] if len(sys.argv) > 1 else "cpu"


@multiramp.jit(fastmath=True, device=device)
def product(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


a, b = np.random.default_rng(0).random((2, 200, 200), np.float32)
c = np.zeros((200, 200), np.float32)
product(a, b, c)
np.testing.assert_allclose(c, a @ b, rtol=1e-5)
print("The product agrees with NumPy.")
print(product.explain(a, b, c))
