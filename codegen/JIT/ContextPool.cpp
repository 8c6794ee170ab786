#include "codegen/JIT/ContextPool.h"

#include "codegen/Common/Program.h"

using namespace multiramp;

// In bytes of source. The passes make attributes even for a short one.
static constexpr size_t wearPerUse = 8 << 10;
static constexpr size_t wearLimit = 512 << 10;

ContextPool::Lease::Lease(ContextPool &pool, size_t sourceBytes) : pool(pool) {
  if (std::lock_guard lock(pool.mutex); !pool.idle.empty()) {
    entry = std::move(pool.idle.back());
    pool.idle.pop_back();
  }
  if (!entry.context)
    entry.context = createContext();
  entry.wear += wearPerUse + sourceBytes;
}

ContextPool::Lease::~Lease() {
  if (entry.wear >= wearLimit)
    return;
  std::lock_guard lock(pool.mutex);
  pool.idle.push_back(std::move(entry));
}
