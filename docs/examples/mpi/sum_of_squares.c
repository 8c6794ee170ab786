// One rank compiles a kernel and broadcasts its artifact. Every rank runs it on
// its own part of an array, and the sums are combined.
//
//   mpicc sum_of_squares.c $(pkg-config --cflags --libs multiramp)
//   mpirun -n 2 ./a.out [DEVICE [TARGET]]
//
// If the machines have different processors, name a TARGET that all of them
// support, such as x86-64-v3. A rank that cannot run the artifact reports what
// it lacks.

#include <mpi.h>
#include <multiramp-c/MultiRamp.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { Length = 1000003 };

static void fail(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static void check(MrError *error) {
  if (error)
    fail(mrErrorGetMessage(error));
}

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes + 1);
  if (!memory)
    fail("out of memory");
  return memory;
}

static MrBytes *compile(const MrJit *jit, const char *target) {
  MrBuilder *b = NULL;
  check(mrBuilderCreate("sum_of_squares", MR_FLOAT_EXACT, &b));
  MrParameter parameter = {.structSize = sizeof parameter,
                           .access = MR_READ,
                           .layout = {.type = MR_I32, .rank = 1}};
  MrArray part = mrBuilderArrayParameter(b, &parameter);
  MrArray sum = mrBuilderVariable(b, mrBuilderInt(b, 0));
  MrRange all = {.end = mrBuilderDim(b, part, 0), .lanes = 16};
  MrValue i;
  mrBuilderBeginParallel(b, &all, 1, &i);
  MrValue x = mrBuilderCast(b, MR_I64, mrBuilderLoad(b, part, &i, 1));
  mrBuilderReduce(b, sum, MR_OP_ADD, mrBuilderBinary(b, MR_OP_MUL, x, x));
  mrBuilderEndParallel(b);
  mrBuilderResult(b, mrBuilderLoad(b, sum, NULL, 0));

  MrSource *source = NULL;
  MrBytes *bytes = NULL;
  check(mrBuilderFinish(b, &source));
  check(mrJitEmit(jit, source, target, MR_OUTPUT_ARTIFACT, NULL, &bytes));
  mrSourceDestroy(source);
  mrBuilderDestroy(b);
  return bytes;
}

// `bytes` is null on every rank but the first.
static MrArtifact *broadcast(const MrBytes *bytes) {
  int size = (int)mrBytesGetSize(bytes);
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  char *received = allocate(size);
  void *data = bytes ? (void *)mrBytesGetData(bytes) : received;
  MPI_Bcast(data, size, MPI_BYTE, 0, MPI_COMM_WORLD);

  MrArtifact *artifact = NULL;
  check(mrArtifactDeserialize(data, size, &artifact));
  free(received);
  return artifact;
}

// Element n of the whole array is n.
static int64_t sumPart(MrQueue *queue, const MrKernel *kernel, int64_t first,
                       int64_t end) {
  int64_t count = end - first, sum = 0;
  int32_t *part = allocate(count * sizeof *part);
  for (int64_t n = 0; n < count; ++n)
    part[n] = (int32_t)(first + n);
  MrArgument in =
      mrArgumentFromArray(part, (MrLayout){MR_I32, 1, &count, NULL});
  MrArgument out = mrArgumentFromArray(&sum, (MrLayout){.type = MR_I64});
  check(mrQueueCall(queue, kernel, &in, 1, &out, 1));
  free(part);
  return sum;
}

int main(int argc, char **argv) {
  int rank = 0, ranks = 0, threadLevel = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threadLevel);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  MrDevice *device = NULL;
  MrQueue *queue = NULL;
  MrJit *jit = NULL;
  MrDeviceInfo info = {.structSize = sizeof info};
  check(mrDeviceOpen(argc > 1 ? argv[1] : "cpu", NULL, &device));
  check(mrDeviceGetInfo(device, &info));
  check(mrQueueCreate(device, NULL, &queue));
  check(mrJitCreate(NULL, &jit));

  const char *target = argc > 2 ? argv[2] : info.target;
  MrBytes *bytes = rank == 0 ? compile(jit, target) : NULL;
  MrArtifact *artifact = broadcast(bytes);
  MrKernel *kernel = NULL;
  check(mrJitLoad(jit, artifact, device, NULL, 0, &kernel));

  int64_t total = 0;
  int64_t sum = sumPart(queue, kernel, (int64_t)Length * rank / ranks,
                        (int64_t)Length * (rank + 1) / ranks);
  MPI_Reduce(&sum, &total, 1, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d ranks: the squares below %d sum to %" PRId64 "\n", ranks, Length,
           total);

  mrKernelDestroy(kernel);
  mrArtifactDestroy(artifact);
  mrBytesDestroy(bytes);
  mrJitDestroy(jit);
  mrQueueDestroy(queue);
  mrDeviceDestroy(device);
  MPI_Finalize();
  return 0;
}
