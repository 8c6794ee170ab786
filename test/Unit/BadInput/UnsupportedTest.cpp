// What no target supports is refused by name and at its line. Odd programs that
// are supported give the interpreter's results.

#include "test/Unit/BadInput/Programs.h"
#include "test/Unit/Template.h"

using namespace multiramp;
using namespace multiramp::test;
using testing::HasSubstr;

namespace {

void expectRefusal(const Source &source, unsigned line,
                   const std::string &reason,
                   std::initializer_list<const char *> targets = {
                       "host", "vulkan", "sm_90", "gfx942"}) {
  static const JIT jit;
  for (const char *target : targets) {
    Result<Artifact> artifact = jit.compile(source, target);
    ASSERT_THAT(errorOf(artifact), HasSubstr(reason)) << source.bytes;
    EXPECT_EQ(artifact.error().location.line, line) << source.bytes;
  }
}

TEST(Unsupported, OpsAndTypes) {
  const std::pair<const char *, const char *> cases[] = {
      {"%r = vector.vscale", "'vector.vscale' op is not supported"},
      {"%r = vector.transfer_read %x[%n], %one : $X, $V",
       "'vector.transfer_read' op is not supported"},
      {"scf.execute_region { ub.unreachable }", "'ub.unreachable' op is not"},
      {"mr.subgroup_barrier", "'mr.subgroup_barrier' op is not supported"},
      {"%r = vector.load %a[%n, %n] : $A, vector<2x2xi32>", "moves one row"},
      {"%r = vector.load %x[%n] : $X, vector<1025xi32>", "limit of 1024 lanes"},
      {"%b = memref.alloca() : memref<8xi1> "
       "%r = vector.load %b[%n] : memref<8xi1>, vector<4xi1>",
       "packs an i1 into a bit"},
      {"%v = vector.load %x[%n] : $X, $V "
       "%r = vector.multi_reduction <add>, %v, %v [] : $V to $V",
       "must reduce at least one dimension"},
      {"%r = arith.constant dense<1> : memref<4xi32>", "cannot give a memref"},
      {"%r = arith.bitcast %x : $X to memref<?xf32>", "cannot give a memref"},
      {"%r = arith.constant dense_resource<no> : $V", "must be a number or"},
      {"%f = arith.sitofp %one : i32 to f32 "
       "%r = arith.truncf %f downward : f32 to f16",
       "must round to the nearest"},
      {"%r = memref.alloca() {alignment = 8192} : memref<4xi8>",
       "limit of 4096 bytes of alignment"},
      {"%r = arith.extsi %one : i32 to i128", "the type 'i128'"},
      {"%r = ub.poison : f8E4M3FN", "the type 'f8E4M3FN'"},
      {"%r = ub.poison : complex<f128>", "the type 'f128'"},
      {"%r = ub.poison : vector<[4]xf32>", "must have a fixed length"},
      {"%r = ub.poison : memref<*xf32>", "a memref of known rank"},
      {"%r = ub.poison : vector<4294967296x4294967296xf32>",
       "limit of 65536 lanes"},
      {"scf.for %i = %c0 to %n step %c1 {} {mr.requested_dim = array<i64>}",
       "unknown attribute"}};
  for (auto [body, reason] : cases)
    expectRefusal(makeProgram(body), 2, reason);
}

TEST(Unsupported, Globals) {
  const char *cases[][3] = {
      {"memref<2xf32>", "", "its value must be dense"},
      {"memref<2xf32>", " = dense_resource<no>", "its value must be dense"},
      {"memref<2xf32, strided<[5]>>", " = dense<1.0>", "the identity layout"},
      {"memref<2000000000xf32>", " = dense<1.0>", "limit of 134217728 bytes"}};
  expectRefusal(
      makeProgram(
          "%g = memref.get_global @g : memref<2000000000xf32>",
          "memref.global constant @g : memref<2000000000xf32> = dense<1.0>"),
      4, "limit of 4294967296 bytes");
  for (auto [type, value, reason] : cases)
    expectRefusal(
        makeProgram(std::string("%g = memref.get_global @g : ") + type,
                    std::string("memref.global @g : ") + type + value),
        4, reason);
}

Source launching(const std::string &signature, const std::string &body = "") {
  return makeProgram(
      "gpu.launch_func @k::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, "
      "%c1) args(%x : $X)",
      "gpu.module @k { memref.global @g : memref<1xi32> = dense<1> "
      "gpu.func @k(%x: $X) " +
          signature + " { " + body + " gpu.return } }");
}

TEST(Unsupported, Kernels) {
  expectRefusal(
      launching("private(%p: memref<?xf32, #gpu.address_space<private>>) "
                "kernel"),
      4, "must have static sizes");
  expectRefusal(
      launching("kernel attributes {known_block_size = array<i32: 0, -1, 1>}"),
      4, "fits no device");
  expectRefusal(launching("kernel", "%i = gpu.thread_id x "
                                    "%g = memref.get_global @g : memref<1xi32> "
                                    "%v = memref.load %g[%i] : memref<1xi32> "
                                    "memref.store %v, %x[%i] : $X"),
                4, "pass the global as an argument",
                {"vulkan", "sm_90", "gfx942"});
}

using OddPrograms = OnEachDevice;

TEST_P(OddPrograms, ParallelLoopReducesVectors) {
  Source sum = makeProgram(
      "%v = vector.load %x[%k] : $X, $V "
      "%s = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%v) -> $V { "
      "scf.reduce(%v : $V) { ^b(%l: $V, %r: $V): "
      "%u = arith.addi %l, %r : $V scf.reduce.return %u : $V } } "
      "vector.store %s, %x[%c0] : $X, $V");
  EXPECT_TRUE(agrees(sum, *device, 50000, 3));
}

TEST_P(OddPrograms, ParallelLoopReducesMemrefs) {
  Source source = makeProgram(
      "%r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init(%x) -> $X { "
      "scf.reduce(%x : $X) { ^b(%l: $X, %r: $X): scf.reduce.return %l : $X }}"
      " memref.store %one, %r[%k] : $X");
  EXPECT_TRUE(agrees(source, *device, 1000, 3));
}

TEST_P(OddPrograms, SwitchComparesAllBits) {
  Source source = makeProgram(
      "%v = memref.load %x[%c0] : $X %z = arith.index_cast %v : i32 to index\n"
      "%i = arith.addi %z, %k : index\n"
      "scf.index_switch %i case 1 { memref.store %one, %x[%c0] : $X scf.yield }"
      "case 4294967297 { memref.store %one, %x[%c2] : $X scf.yield }"
      "default { memref.store %one, %x[%c4] : $X }");
  for (int64_t high : {0, 1, 2})
    EXPECT_TRUE(agrees(source, *device, 0, high << 32 | 1));
}

TEST_P(OddPrograms, CarryOfAnIndex) {
  Source source = makeProgram(
      "%v = memref.load %x[%c4] : $X %i = arith.index_cast %v : i32 to index\n"
      "%s, %c = arith.addui_extended %i, %k : index, i1\n"
      "%r = arith.extui %c : i1 to i32 memref.store %r, %x[%s] : $X");
  EXPECT_TRUE(agrees(source, *device, 0, -2));
  EXPECT_TRUE(agrees(source, *device, 0, 2));
}

TEST_P(OddPrograms, ManyLoopsAndBranches) {
  std::string body;
  for (int n = 0; n < 16; ++n)
    body += fill(R"(
      %s$N = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %one) -> i32 {
        %v = memref.load %x[%i] : $X
        %odd = arith.trunci %v : i32 to i1
        %w = scf.if %odd -> i32 { scf.yield %v : i32 } else {
          %half = scf.while (%u = %v) : (i32) -> i32 {
            %big = arith.cmpi ugt, %u, %sum : i32
            scf.condition(%big) %u : i32
          } do { ^next(%u: i32):
            %less = arith.shrui %u, %one : i32
            scf.yield %less : i32
          }
          scf.yield %half : i32
        }
        scf.parallel (%j) = (%c0) to (%c2) step (%c1) {
          memref.store %w, %a[%j, %i] : $A
        }
        %next = arith.addi %sum, %w : i32
        scf.yield %next : i32
      }
      memref.store %s$N, %x[%k] : $X)",
                 {{"$N", std::to_string(n)}});
  EXPECT_TRUE(agrees(makeProgram(body), *device, 6, 2));
}

TEST_P(OddPrograms, AttributesOfAFrontEnd) {
  Source source = makeProgram("memref.store %one, %x[%n] : $X");
  source.bytes.insert(source.bytes.find("{ %c0"),
                      "attributes {llvm.emit_c_interface, func.varargs = true, "
                      "passthrough = [\"naked\"]} ");
  EXPECT_TRUE(agrees(source, *device, 3, 0));
}

INSTANTIATE_TEST_SUITE_P(, OddPrograms,
                         testing::ValuesIn(Device::getBackendNames()),
                         [](const auto &each) { return each.param; });

} // namespace
