// CPU kernels written in C++, so that the runtime's tests need no compiler.

#ifndef MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_NATIVEKERNELS_H
#define MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_NATIVEKERNELS_H

#include "lib/Runtime/CPU/Abi.h"
#include "test/Unit/Results.h"

namespace multiramp::test {

/// Every symbol is the one function.
template <typename Function>
LoadOptions linkTo(Function *function) {
  struct OneFunction : LinkedCode {
    Result<void *> lookup(const std::string &) const override { return symbol; }
    void *symbol = nullptr;
  };
  auto code = std::make_shared<OneFunction>();
  code->symbol = reinterpret_cast<void *>(function);
  return {.linkedCode = code};
}

/// `out[i] = in[i] + addend`, with one group for each element.
struct AddArguments {
  const int32_t *in;
  int64_t inSize;
  int32_t *out;
  int64_t outSize;
  int32_t addend;
};

inline void addKernel(const void *block, cpu::WorkItems *items) {
  const auto &arguments = *static_cast<const AddArguments *>(block);
  int64_t i = items->groupId[0];
  arguments.out[i] = static_cast<uint32_t>(arguments.in[i]) + arguments.addend;
}

inline Artifact makeAddArtifact() {
  return {.backend = "cpu",
          .kind = EntryKind::Grid,
          .entry = "add",
          .signature = {{
              Parameter::buffer("in", ElementType::I32, 1, Access::Read),
              Parameter::buffer("out", ElementType::I32, 1, Access::Write),
              Parameter::scalar("addend", ElementType::I32),
          }},
          .kernels = {{.name = "add", .argumentBytes = sizeof(AddArguments)}}};
}

inline Result<void> launchAdd(Queue &queue, const Kernel &kernel,
                              const Buffer &in, const Buffer &out,
                              int32_t addend) {
  return queue.launch(kernel, Grid::groups({out.getElementCount()}, {1}),
                      {in, out, addend});
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_RUNTIME_SUPPORT_NATIVEKERNELS_H
