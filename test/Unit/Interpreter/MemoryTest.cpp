#include "test/Unit/Interpreter/Fixture.h"

#include <numeric>

namespace multiramp::interp {
namespace {

std::vector<int32_t> iota(size_t size) {
  std::vector<int32_t> elements(size);
  std::iota(elements.begin(), elements.end(), 0);
  return elements;
}

/// The elements of %v, a 2x3 view of that layout, which `ops` make from %a, a
/// 4x6 array of 0 to 23.
std::vector<int32_t> elementsOfView(llvm::StringRef ops,
                                    llvm::StringRef layout) {
  std::vector<int32_t> source = iota(24);
  std::vector<int32_t> out(6);
  resultsOf(llvm::formatv(R"(
    !view = memref<2x3xi32, {1}>
    func.func @main(%a: memref<4x6xi32>, %out: memref<2x3xi32>, %one: index) {{
      {0}
      memref.copy %v, %out : !view to memref<2x3xi32>
      return
    })",
                          ops, layout)
                .str(),
            {arrayOf(source, {4, 6}), arrayOf(out, {2, 3}), scalar(1)});
  return out;
}

TEST(Memory, Subview) {
  EXPECT_THAT(elementsOfView("%v = memref.subview %a[%one, 5] [2, 3] [2, -2]"
                             "    : memref<4x6xi32> to !view",
                             "strided<[12, -2], offset: ?>"),
              ElementsAre(11, 9, 7, 23, 21, 19));
}

TEST(Memory, ExpandAndDropADimension) {
  EXPECT_THAT(elementsOfView(R"(
      %e = memref.expand_shape %a [[0], [1, 2]] output_shape [4, 2, 3]
          : memref<4x6xi32> into memref<4x2x3xi32>
      %v = memref.subview %e[2, %one, 0] [2, 1, 3] [1, 1, 1]
          : memref<4x2x3xi32> to !view)",
                             "strided<[6, 1], offset: ?>"),
              ElementsAre(15, 16, 17, 21, 22, 23));
}

TEST(Memory, CollapseReinterpretAndTranspose) {
  EXPECT_THAT(elementsOfView(R"(
      %f = memref.collapse_shape %a [[0, 1]] : memref<4x6xi32> into memref<24xi32>
      %r = memref.reinterpret_cast %f to offset: [%one], sizes: [3, 2],
          strides: [5, 1] : memref<24xi32> to memref<3x2xi32, strided<[5, 1], offset: ?>>
      %v = memref.transpose %r (i, j) -> (j, i)
          : memref<3x2xi32, strided<[5, 1], offset: ?>> to !view)",
                             "strided<[1, 5], offset: ?>"),
              ElementsAre(1, 6, 11, 2, 7, 12));
}

TEST(Memory, MetadataOfAStridedArgument) {
  std::vector<int32_t> elements = iota(24);
  HostArray backwards = {&elements[20], {3}, {-4}, /*offset=*/5};
  EXPECT_THAT(
      resultsOf(R"(
    !strided = memref<?xi32, strided<[?], offset: ?>>
    func.func @main(%a: !strided) -> (index, index, index, index, i32) {
      %c2 = arith.constant 2 : index
      %base, %offset, %size, %stride = memref.extract_strided_metadata %a
          : !strided -> memref<i32>, index, index, index
      %address = memref.extract_aligned_pointer_as_index %a : !strided -> index
      %last = memref.load %a[%c2] : !strided
      return %address, %offset, %size, %stride, %last
          : index, index, index, index, i32
    })",
                {backwards}),
      ElementsAre(reinterpret_cast<int64_t>(&elements[15]), 5, 3, -4, 12));
}

TEST(Memory, ArgumentsMayOverlapUnlessMarked) {
  auto shift = [](llvm::StringRef mark, std::vector<int32_t> &elements) {
    return interpret(llvm::formatv(R"(
      func.func @main(%from: memref<3xi32> {0}, %to: memref<3xi32>) {{
        affine.for %i = 0 to 3 {{
          %v = affine.load %from[%i] : memref<3xi32>
          affine.store %v, %to[%i] : memref<3xi32>
        }
        return
      })",
                                   mark)
                         .str(),
                     {HostArray{elements.data(), {3}, {1}},
                      HostArray{&elements[1], {3}, {1}}})
        .error;
  };
  std::vector<int32_t> elements = {7, 1, 2, 3};
  EXPECT_THAT(shift("{llvm.noalias}", elements),
              HasSubstr("writes to argument 1, which overlaps argument 0"));
  EXPECT_EQ(shift("", elements), "");
  EXPECT_THAT(elements, ElementsAre(7, 7, 7, 7));
}

TEST(Memory, ABooleanTakesAByte) {
  std::vector<uint8_t> flags = {1, 0, 0};
  resultsOf(R"(
    func.func @main(%a: memref<3xi1>) {
      %v = affine.load %a[0] : memref<3xi1>
      affine.store %v, %a[2] : memref<3xi1>
      return
    })",
            {arrayOf(flags)});
  EXPECT_THAT(flags, ElementsAre(1, 0, 1));
  EXPECT_THAT(errorOf(R"(%m = memref.alloca() : memref<8xi1>
                         %v = vector.load %m[%c0] : memref<8xi1>, vector<8xi1>)"),
              HasSubstr("packs its lanes into bits"));
}

TEST(Memory, GlobalsAtomicsAndByteViews) {
  EXPECT_THAT(resultsOf(R"(
    memref.global @bytes : memref<4xi8> = dense<[9, 9, 1, 2]>
    func.func @main(%x: i16) -> (i16, i16, i16) {
      %c2 = arith.constant 2 : index
      %g = memref.get_global @bytes : memref<4xi8>
      %m = memref.view %g[%c2][] : memref<4xi8> to memref<i16>
      %first = memref.atomic_rmw addi %x, %m[] : (i16, memref<i16>) -> i16
      %second = memref.generic_atomic_rmw %m[] : memref<i16> {
      ^update(%old: i16):
        %new = arith.muli %old, %x : i16
        memref.atomic_yield %new : i16
      }
      %third = memref.load %m[] : memref<i16>
      return %first, %second, %third : i16, i16, i16
    })",
                        {scalar(3)}),
              ElementsAre(513, 516, 1548));
}

TEST(Memory, ArgumentsMustFitTheirTypes) {
  std::vector<int32_t> elements(12);
  auto errorWith = [](llvm::ArrayRef<Argument> arguments) {
    return interpret("func.func @main(%a: memref<?x4xi32>) { return }",
                     arguments)
        .error;
  };
  EXPECT_EQ(errorWith({arrayOf(elements, {3, 4})}), "");
  EXPECT_EQ(errorWith({HostArray{nullptr, {0, 4}, {0, 0}}}), "");
  EXPECT_THAT(errorWith({}), HasSubstr("takes 1 arguments, not 0"));
  EXPECT_THAT(errorWith({scalar(1)}), HasSubstr("cannot be a scalar"));
  EXPECT_THAT(errorWith({arrayOf(elements)}), HasSubstr("cannot have rank 1"));
  EXPECT_THAT(errorWith({arrayOf(elements, {4, 3})}),
              HasSubstr("cannot have size 3 in dimension 1"));
  EXPECT_THAT(errorWith({HostArray{elements.data(), {2, 4}, {5, 1}}}),
              HasSubstr("cannot have stride 5 in dimension 0"));
}

TEST(Memory, TheObserverHearsLoopsAndActiveLanes) {
  struct Log : Observer {
    void accessed(mlir::Operation *, AccessKind kind,
                  std::span<const std::byte> element) override {
      text += llvm::formatv("{0}{1} ", kind == AccessKind::Read ? "r" : "w",
                            element.data() - origin);
    }
    void enteredLoop(mlir::Operation *) override { text += "( "; }
    void beganIteration(std::span<const int64_t> values) override {
      text += llvm::formatv("{0}: ", values[0]);
    }
    void leftLoop() override { text += ")"; }

    const std::byte *origin = nullptr;
    std::string text;
  } log;
  std::vector<int32_t> elements(8);
  log.origin = reinterpret_cast<const std::byte *>(elements.data());
  interpret(R"(
    func.func @main(%a: memref<8xi32>) {
      %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
      affine.for %i = 0 to 8 step 4 {
        %x = affine.load %a[%i + 1] : memref<8xi32>
        %v = vector.broadcast %x : i32 to vector<3xi32>
        vector.maskedstore %a[%i], %mask, %v
            : memref<8xi32>, vector<3xi1>, vector<3xi32>
      }
      return
    })",
            {arrayOf(elements)}, {.observer = &log});
  EXPECT_EQ(log.text, "( 0: r4 w0 w8 4: r20 w16 w24 )");
}

} // namespace
} // namespace multiramp::interp
