#include "Saxpy.h"

#include <multiramp/Builder.h>
#include <multiramp/JIT.h>

int main() {
  mr::Builder b("saxpy");
  mr::Value a = b.scalar<float>();
  mr::Array x = b.input<float>(1), y = b.output<float>(1);
  b.parallel(y.dim(0), mr::lanes(16),
             [&](const mr::Value &i) { y(i) += a * x(i); });
  mr::Source source = b.finish();

  mr::JIT jit;
  // This target needs the linker, which is a library of its own.
  check(jit.compile(source, "gfx942"));
  mr::Device device = check(mr::Device::open("cpu"));
  return runSaxpy(device, check(jit.compile(source, device)));
}
