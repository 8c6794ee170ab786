#include "test/Fuzz/Generate/Generate.h"

namespace multiramp::fuzz {

std::vector<Pass> choosePasses(Random &random) {
  std::vector<Pass> passes = {{"mr-simplify"}};
  std::string flattening;
  random.choose({
      {6, [] {}},
      {2, [&] { passes.push_back({"mr-plan-launches"}); }},
      {2,
       [&] {
         passes.push_back(
             {"mr-plan-launches",
              text("gpu=true warp-size=4 group-size=", random.oneOf({4, 16}),
                   random.percent(50) ? " shuffles=true" : "")});
         flattening = random.percent(50) ? " max-lanes=4" : "";
       }},
  });
  std::string bits = text("vector-bits=", random.oneOf({128, 256, 256, 512}));
  passes.push_back(
      {"mr-vectorize-loops",
       text(bits, " vector-registers=", random.oneOf({0, 0, 4, 16, 32}),
            random.percent(50) ? " interleave=true" : "")});
  passes.push_back({"mr-simplify"});
  if (random.percent(50))
    flattening += " masked-stores=false";
  flattening += random.oneOf({"", " dots=s16s16x2", " dots=u8s8x4,s16s16x2",
                              " dots=s8s8x4,u8u8x4,u16u16x2"});
  passes.push_back({"mr-flatten-ramps", bits + flattening});
  return passes;
}

} // namespace multiramp::fuzz
