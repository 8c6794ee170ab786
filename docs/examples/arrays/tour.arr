array A[2, 3]
array B[3, 2]
array C[2, 2]
A[i, k] = 3*i + k
B[k, j] = A[j, k] + 1
C[i, j] += A[i, k] * B[k, j]
print C

array x[1000]
array y[1000]
a = 2
x[i] = i
y[i] = a*x[i] + 1
total += y[i]
print total

array w[3]
array smooth[5]
w[k] = sqrt(max(1, 4 * k * (2 - k)))
smooth[i] += w[k] * y[2*i + k]
print smooth
