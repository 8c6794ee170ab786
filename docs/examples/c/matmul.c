// Builds a matrix product through the C API, and runs it on any device.
//
//   cc matmul.c $(pkg-config --cflags --libs multiramp) && ./a.out vulkan

#include <multiramp-c/MultiRamp.h>

#include <stdio.h>
#include <stdlib.h>

static void check(MrError *error) {
  if (!error)
    return;
  MrLocation at = mrErrorGetLocation(error);
  if (at.line > 0)
    fprintf(stderr, "%s:%u:%u: ", at.file, at.line, at.column);
  fprintf(stderr, "error: %s\n", mrErrorGetMessage(error));
  mrErrorDestroy(error);
  exit(1);
}

static MrArray addMatrix(MrBuilder *b, const char *name, MrAccess access) {
  MrParameter matrix = {.structSize = sizeof matrix,
                        .name = name,
                        .noalias = true,
                        .access = access,
                        .layout = {.type = MR_F32, .rank = 2}};
  return mrBuilderArrayParameter(b, &matrix);
}

// Builds C[i, j] += A[i, k] * B[k, j]. mrBuilderFinish reports any misuse of
// the builder.
static MrSource *buildMatmul(void) {
  MrBuilder *b = NULL;
  check(mrBuilderCreate("matmul", MR_FLOAT_FAST, &b));
  MrArray lhs = addMatrix(b, "A", MR_READ);
  MrArray rhs = addMatrix(b, "B", MR_READ);
  MrArray out = addMatrix(b, "C", MR_READ_WRITE);

  mrBuilderSetLocation(b, (MrLocation){"product.dsl", 1, 1});
  MrRange ranges[] = {{.end = mrBuilderDim(b, out, 0), .lanes = 4},
                      {.end = mrBuilderDim(b, out, 1), .lanes = 16}};
  MrValue ij[2];
  mrBuilderBeginParallel(b, ranges, 2, ij);
  MrValue k = mrBuilderBeginLoop(b, (MrRange){.end = mrBuilderDim(b, lhs, 1)});
  MrValue x = mrBuilderLoad(b, lhs, (MrValue[]){ij[0], k}, 2);
  MrValue y = mrBuilderLoad(b, rhs, (MrValue[]){k, ij[1]}, 2);
  MrValue product = mrBuilderBinary(b, MR_OP_MUL, x, y);
  MrValue old = mrBuilderLoad(b, out, ij, 2);
  mrBuilderStore(b, out, ij, 2, mrBuilderBinary(b, MR_OP_ADD, old, product));
  mrBuilderEndLoop(b);
  mrBuilderEndParallel(b);

  MrSource *source = NULL;
  check(mrBuilderFinish(b, &source));
  mrBuilderDestroy(b);
  return source;
}

static void printRemarks(const MrArtifact *artifact) {
  MrArtifactInfo info = {.structSize = sizeof info};
  check(mrArtifactGetInfo(artifact, &info));
  for (size_t n = 0; n < info.remarkCount; ++n) {
    MrRemark remark = {.structSize = sizeof remark};
    check(mrArtifactGetRemark(artifact, n, &remark));
    if (remark.kind == MR_REMARK_VECTORIZED)
      printf("%s:%u: %s\n", remark.location.file, remark.location.line,
             remark.message);
  }
}

int main(int argc, char **argv) {
  MrDevice *device = NULL;
  MrQueue *queue = NULL;
  MrJit *jit = NULL;
  MrKernel *kernel = NULL;
  MrSource *source = buildMatmul();
  check(mrDeviceOpen(argc > 1 ? argv[1] : "cpu", NULL, &device));
  check(mrQueueCreate(device, NULL, &queue));
  check(mrJitCreate(NULL, &jit));
  check(mrJitCompile(jit, source, device, NULL, &kernel));
  printRemarks(mrKernelGetArtifact(kernel));

  const float a[2][3] = {{0, 1, 2}, {3, 4, 5}};
  const float b[3][2] = {{0, 1}, {2, 3}, {4, 5}};
  float c[2][2] = {{0}};
  const int64_t aSizes[] = {2, 3}, bSizes[] = {3, 2}, cSizes[] = {2, 2};
  MrArgument arguments[] = {
      mrArgumentFromConstArray(a, (MrLayout){MR_F32, 2, aSizes, NULL}),
      mrArgumentFromConstArray(b, (MrLayout){MR_F32, 2, bSizes, NULL}),
      mrArgumentFromArray(c, (MrLayout){MR_F32, 2, cSizes, NULL})};
  check(mrQueueCall(queue, kernel, arguments, 3, NULL, 0));
  printf("C = [[%g, %g], [%g, %g]]\n", c[0][0], c[0][1], c[1][0], c[1][1]);

  // A call that would read past an array is refused, and changes nothing.
  arguments[1] =
      mrArgumentFromConstArray(b, (MrLayout){MR_F32, 2, cSizes, NULL});
  MrError *error = mrQueueCall(queue, kernel, arguments, 3, NULL, 0);
  printf("refused: %s\n", mrErrorGetMessage(error));
  mrErrorDestroy(error);

  mrKernelDestroy(kernel);
  mrSourceDestroy(source);
  mrJitDestroy(jit);
  mrQueueDestroy(queue);
  mrDeviceDestroy(device);
  return 0;
}
