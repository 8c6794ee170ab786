// Calls a saxpy kernel, and checks what it computes.

#ifndef CONSUMER_SAXPY_H
#define CONSUMER_SAXPY_H

#include <multiramp/Runtime.h>

#include <cstdio>
#include <cstdlib>

namespace mr = multiramp;

template <typename T>
T check(mr::Result<T> &&result) {
  if (!result) {
    std::fprintf(stderr, "error: %s\n", result.error().message.c_str());
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

/// The exit status.
inline int runSaxpy(const mr::Device &device, const mr::Kernel &saxpy) {
  std::vector<float> x(37, 2), y(37, 1);
  check(check(device.createQueue()).call(saxpy, {3.0, x, y}));
  return y == std::vector<float>(37, 7) ? 0 : 1;
}

#endif // CONSUMER_SAXPY_H
