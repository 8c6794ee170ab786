#include "lib/Transforms/Normalize/Normalize.h"

#include "lib/Transforms/Loops.h"

using namespace mlir;
using namespace multiramp;

LogicalResult multiramp::normalizeNest(Operation *root) {
  Operation *scope = wrapInScope(root);
  if (failed(normalizeControlFlow(scope)))
    return failure();
  normalizeBody(scope);
  if (normalizeCarriedValues(scope))
    normalizeBody(scope);
  inlineRegion(scope);
  return success();
}
