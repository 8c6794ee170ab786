// Any bytes as a .npy file, of each element type.

#include "tools/Harness/Npy.h"
#include "test/Fuzz/Parsers/Require.h"

#include "lib/Support/Numbers.h"

using namespace multiramp;
using namespace multiramp::tools;
using fuzz::require;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  for (ElementType type{}; isValid(type);
       type = static_cast<ElementType>(static_cast<int>(type) + 1)) {
    Result<Array> array = parseNpy({data, size}, type);
    if (!array)
      continue;
    require(array->bytes.size() == countBytes(type, array->sizes),
            "an array has the bytes of its shape");
    require(!array->summarize().empty(), "an array can be printed");
    Result<Array> again = parseNpy(formatNpy(*array), type);
    require(again && *again == *array, "a saved array reads back the same");
  }
  return 0;
}
