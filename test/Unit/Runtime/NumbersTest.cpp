#include "lib/Support/Numbers.h"

#include <gtest/gtest.h>

#include <cmath>

namespace multiramp::test {
namespace {

using enum ElementType;

TEST(Numbers, HalvesRoundTripAndTiesGoToEven) {
  for (ElementType type : {F16, BF16}) {
    uint64_t infinity = encodeFloat(type, INFINITY);
    for (uint64_t bits = 0; bits + 1 < infinity; ++bits) {
      double low = decodeFloat(type, bits), high = decodeFloat(type, bits + 1);
      double middle = (low + high) / 2;
      ASSERT_EQ(encodeFloat(type, -low), bits | 0x8000);
      ASSERT_EQ(encodeFloat(type, middle), bits + bits % 2);
      ASSERT_EQ(encodeFloat(type, std::nextafter(middle, high)), bits + 1);
    }
  }
  EXPECT_EQ(decodeFloat(F16, 1), 0x1p-24);
  EXPECT_EQ(decodeFloat(BF16, 0x4049), 3.140625);
  EXPECT_EQ(encodeFloat(F16, 65519.9), 0x7bffU);
  EXPECT_EQ(encodeFloat(F16, 65520), 0x7c00U);
}

TEST(Numbers, IntegersAreRoundedOnce) {
  // Through a double, the last bit is lost and the tie goes down.
  int64_t aboveATie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  EXPECT_EQ(decodeFloat(F32, encodeIntegerAsFloat(F32, -aboveATie, true)),
            static_cast<float>(-aboveATie));
  EXPECT_EQ(decodeFloat(F64, encodeIntegerAsFloat(F64, UINT64_MAX, false)),
            0x1p64);
}

TEST(Numbers, FitOnlyWhatTheTypeHolds) {
  EXPECT_EQ(fitInteger(I8, 255, /*isSigned=*/true), 0xffU);
  EXPECT_EQ(fitInteger(I8, -128, /*isSigned=*/true), 0x80U);
  EXPECT_FALSE(fitInteger(I8, -128, /*isSigned=*/false));
  EXPECT_EQ(fitInteger(F16, -2048, /*isSigned=*/true), 0xe800U);
  EXPECT_FALSE(fitInteger(F16, 2049, /*isSigned=*/true));
  EXPECT_FALSE(fitInteger(F64, UINT64_MAX, /*isSigned=*/false));
  EXPECT_EQ(fitFloat(F16, INFINITY), 0x7c00U);
  EXPECT_FALSE(fitFloat(F16, 65520));
}

} // namespace
} // namespace multiramp::test
