"""The benchmark's workloads, as a Python programmer would write them.

Constants are float32 where the data is, since Numba would otherwise compute in
float64, while NumPy and `jit` would not.
"""

import numpy as np

f32 = np.float32


def product(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


def saxpy(a, x, y):
    for i in range(len(y)):
        y[i] += a * x[i]


def attention(q, k, v, out):
    heads, length, depth = q.shape
    scores = np.empty((length, length), f32)
    for h in range(heads):
        for i in range(length):
            for j in range(length):
                dot = f32(0)
                for d in range(depth):
                    dot += q[h, i, d] * k[h, j, d]
                scores[i, j] = dot * f32(0.125)
        for i in range(length):
            largest, total = scores[i, 0], f32(0)
            for j in range(length):
                largest = max(largest, scores[i, j])
            for j in range(length):
                scores[i, j] = np.exp(scores[i, j] - largest)
                total += scores[i, j]
            for j in range(length):
                scores[i, j] /= total
        for i in range(length):
            for j in range(length):
                for d in range(depth):
                    out[h, i, d] += scores[i, j] * v[h, j, d]


def blur(image, out):
    rows, columns = out.shape
    across = np.empty((rows + 2, columns), np.uint16)
    for y in range(rows + 2):
        for x in range(columns):
            across[y, x] = (image[y, x] + image[y, x + 1] + image[y, x + 2]) // 3
    for y in range(rows):
        for x in range(columns):
            out[y, x] = (across[y, x] + across[y + 1, x] + across[y + 2, x]) // 3


def bmm(a, b, c):
    for n in range(a.shape[0]):
        for i in range(a.shape[1]):
            for k in range(a.shape[2]):
                for j in range(b.shape[2]):
                    c[n, i, j] += a[n, i, k] * b[n, k, j]


def conv(image, weights, bias, out):
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for o in range(out.shape[2]):
                total = f32(0)
                for dy in range(weights.shape[0]):
                    for dx in range(weights.shape[1]):
                        for c in range(weights.shape[2]):
                            total += image[y + dy, x + dx, c] * weights[dy, dx, c, o]
                out[y, x, o] = max(total + bias[o], f32(0))


def cumsum(x, y):
    total = f32(0)
    for i in range(len(x)):
        total += x[i]
        y[i] = total


def depthwise(image, weights, out):
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for c in range(out.shape[2]):
                total = f32(0)
                for dy in range(3):
                    for dx in range(3):
                        total += image[y + dy, x + dx, c] * weights[dy, dx, c]
                out[y, x, c] = total


def gemv(a, x, y):
    for i in range(a.shape[0]):
        total = f32(0)
        for j in range(a.shape[1]):
            total += a[i, j] * x[j]
        y[i] = total


def jacobi2d(steps, a, b):
    rows, columns = a.shape
    for _ in range(steps):
        for i in range(1, rows - 1):
            for j in range(1, columns - 1):
                b[i, j] = 0.2 * (
                    a[i, j] + a[i, j - 1] + a[i, j + 1] + a[i - 1, j] + a[i + 1, j]
                )
        for i in range(1, rows - 1):
            for j in range(1, columns - 1):
                a[i, j] = 0.2 * (
                    b[i, j] + b[i, j - 1] + b[i, j + 1] + b[i - 1, j] + b[i + 1, j]
                )


def kmeans(points, centres, nearest):
    for i in range(points.shape[0]):
        least, where = f32(np.inf), 0
        for c in range(centres.shape[0]):
            distance = f32(0)
            for d in range(points.shape[1]):
                gap = points[i, d] - centres[c, d]
                distance += gap * gap
            if distance < least:
                least, where = distance, c
        nearest[i] = where


def layernorm(x, gain, bias, out):
    rows, n = x.shape
    for i in range(rows):
        mean, variance = f32(0), f32(0)
        for j in range(n):
            mean += x[i, j]
        mean /= f32(n)
        for j in range(n):
            variance += (x[i, j] - mean) * (x[i, j] - mean)
        scale = f32(1) / np.sqrt(variance / f32(n) + f32(1e-5))
        for j in range(n):
            out[i, j] = (x[i, j] - mean) * scale * gain[j] + bias[j]


def nbody(p, out):
    for i in range(p.shape[1]):
        ax, ay, az = f32(0), f32(0), f32(0)
        for j in range(p.shape[1]):
            dx, dy, dz = p[0, j] - p[0, i], p[1, j] - p[1, i], p[2, j] - p[2, i]
            square = dx * dx + dy * dy + dz * dz + f32(0.01)
            pull = p[3, j] / (square * np.sqrt(square))
            ax += dx * pull
            ay += dy * pull
            az += dz * pull
        out[0, i], out[1, i], out[2, i] = ax, ay, az


def sgemm_bt(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[0]):
            total = f32(0)
            for k in range(a.shape[1]):
                total += a[i, k] * b[j, k]
            c[i, j] = total


def spmv(starts, columns, values, x, y):
    for i in range(len(y)):
        total = f32(0)
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total


def transpose(a, out):
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = a[j, i]


def make_arguments(name, is_small):
    """At the benchmark's sizes, or at sizes that plain Python can run."""
    generator = np.random.default_rng(0)

    def size(small, large):
        return small if is_small else large

    def random(*shape, dtype=f32):
        return generator.random(shape, dtype)

    def zeros(*shape, dtype=f32):
        return np.zeros(shape, dtype)

    match name:
        case "product":
            n = size(19, 1000)
            return random(n, n), random(n, n), zeros(n, n)
        case "saxpy":
            return 2.0, random(8, dtype=float), random(8, dtype=float)
        case "attention":
            shape = size((2, 19, 9), (12, 512, 64))
            return random(*shape), random(*shape), random(*shape), zeros(*shape)
        case "blur":
            rows, columns = size((7, 67), (2160, 3840))
            image = generator.integers(0, 2**14, (rows + 2, columns + 2), np.uint16)
            return image, zeros(rows, columns, dtype=np.uint16)
        case "bmm":
            shape = size((3, 7, 7), (4096, 16, 16))
            return random(*shape), random(*shape), zeros(*shape)
        case "conv":
            n, c = size((4, 5), (56, 64))
            return (
                random(n + 2, n + 2, c),
                random(3, 3, c, c),
                random(c),
                zeros(n, n, c),
            )
        case "cumsum":
            n = size(203, 2**24)
            # Small whole numbers keep the sum exact in any order.
            return generator.integers(0, 2, n).astype(f32), zeros(n)
        case "depthwise":
            n, c = size((4, 19), (112, 64))
            return random(n + 2, n + 2, c), random(3, 3, c), zeros(n, n, c)
        case "gemv":
            n = size(37, 4096)
            return random(n, n), random(n), zeros(n)
        case "jacobi2d":
            steps, n = size((2, 19), (10, 2000))
            return steps, random(n, n, dtype=float), random(n, n, dtype=float)
        case "kmeans":
            n, k, d = size((37, 19, 9), (65536, 64, 32))
            points, centres = np.rint(64 * random(n, d)), np.rint(64 * random(k, d))
            return points, centres, zeros(n, dtype=np.int32)
        case "layernorm":
            rows, n = size((5, 67), (8192, 1024))
            return random(rows, n), random(n), random(n), zeros(rows, n)
        case "nbody":
            n = size(37, 4096)
            return random(4, n), zeros(3, n)
        case "sgemm_bt":
            n = size(19, 1024)
            return random(n, n), random(n, n), zeros(n, n)
        case "spmv":
            n = size(13, 2**19)
            starts = np.cumsum([0, *generator.integers(0, 33, n)], dtype=np.int32)
            rows = np.repeat(np.arange(n), np.diff(starts))
            columns = (rows + generator.integers(-512, 512, len(rows))) % n
            return (
                starts,
                columns.astype(np.int32),
                random(len(rows)),
                random(n),
                zeros(n),
            )
        case "transpose":
            n = size(37, 4096)
            return random(n, n), zeros(n, n)
    raise KeyError(name)


WORKLOADS = [
    attention,
    blur,
    bmm,
    conv,
    cumsum,
    depthwise,
    gemv,
    jacobi2d,
    kmeans,
    layernorm,
    nbody,
    sgemm_bt,
    spmv,
    transpose,
]
