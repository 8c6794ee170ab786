// Runs a kernel on the host: one block at a time, with a fiber for each
// work-item. The kernel's code calls back here for all that a GPU would do.

#ifndef MULTIRAMP_TEST_SIMULATOR_LAUNCH_H
#define MULTIRAMP_TEST_SIMULATOR_LAUNCH_H

#include "test/Simulator/Counts.h"
#include "test/Simulator/Memory.h"
#include "test/Simulator/Module.h"

namespace multiramp::sim {

struct SimLaunch {
  const SimModule &module;
  const SimKernel &kernel;
  const SimMemory &memory;
  int device;
  unsigned warpSize;
  Dim3 grid;
  Dim3 block;
  const std::byte *arguments;
};

/// Stops at the first fault. It fills `counts` if that is not null.
Status run(const SimLaunch &launch, LaunchCounts *counts);

/// What a kernel calls. A `site` numbers the instruction that does so.
namespace hooks {

/// The first four have x, y and z.
enum Register : uint32_t {
  ThreadId = 0,
  BlockId = 3,
  BlockSize = 6,
  GridSize = 9,
  LaneId = 12,
};

enum AccessFlag : uint32_t {
  Writes = 1,
  Atomic = 2,
  /// The pointer's address space allows only this.
  OnlyGlobal = 4,
  OnlyShared = 8,
  /// An atomic of AMD's that does not work on the host's memory.
  OnlyCoarse = 16,
};

uint32_t readRegister(uint32_t which);
/// The hidden arguments of an AMDGPU kernel.
const void *implicitArguments();
/// Checks an access, and returns where its bytes are. The back end splits it
/// into instructions of at most `width` bytes.
void *access(uint64_t address, uint64_t size, uint32_t alignment,
             uint32_t width, uint32_t flags, uint32_t site);

/// `cp.async`, which fills the bytes past `sourceSize` with zeros.
void beginCopy(uint64_t target, uint64_t source, uint32_t size,
               uint32_t sourceSize, uint32_t site);
void commitCopies();
/// Finishes all but the newest `pending` groups of this work-item's copies.
void awaitCopies(uint32_t pending);
/// `ldmatrix`, which gives each lane a word of each 8x8 matrix.
void loadMatrices(void *words, uint64_t row, uint32_t count,
                  uint32_t isTransposed, uint32_t site);
/// `instruction` has the bytes of a `MatrixInstruction`, whose `multiply` says
/// what `registers` holds.
void multiplyMatrices(uint64_t instruction, void *registers, uint32_t site);

void barrier(uint32_t site);
/// `lanes` has a bit for each lane that takes part.
void warpBarrier(uint64_t lanes, uint32_t site);
uint32_t shuffle(uint64_t lanes, uint32_t value, uint32_t source,
                 uint32_t site);
uint32_t dot4(uint32_t a, uint32_t isASigned, uint32_t b, uint32_t isBSigned,
              uint32_t sum);
void trap();

} // namespace hooks
} // namespace multiramp::sim

#endif // MULTIRAMP_TEST_SIMULATOR_LAUNCH_H
