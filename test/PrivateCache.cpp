// Keeps a test program that is run by hand out of the user's cache.

#include <cstdlib>

[[gnu::constructor]] static void moveCache() {
  setenv("MULTIRAMP_CACHE_DIR", MULTIRAMP_TEST_CACHE, /*overwrite=*/0);
}
