#include "tools/bench/Peers/Halide/Halide.h"

using namespace multiramp::bench;

const HalidePeer *multiramp::bench::findHalide(Suite &suite) {
  suite.describe("No Halide, so the rows whose rival it is have no ratio; "
                 "`tools/dev bench` fetches it");
  return nullptr;
}
