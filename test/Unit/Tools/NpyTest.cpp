// Files that NumPy itself wrote and reads are in test/lit/ir-run/npy.test.

#include "tools/Harness/Npy.h"

#include <gmock/gmock.h>

using namespace multiramp;
using namespace multiramp::tools;
using testing::HasSubstr;

namespace {

std::string errorOf(const std::string &file) {
  Result<Array> array = parseNpy(file, ElementType::I16);
  return array ? "" : array.error().message;
}

std::string withHeader(const std::string &header) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) +
         '\0' + header + "abcd";
}

TEST(Npy, EveryTruncationIsRefused) {
  std::string file = formatNpy(*Array::zeros(ElementType::I16, {2, 3}));
  EXPECT_EQ(errorOf(file), "");
  for (size_t length = 0; length < file.size(); ++length)
    EXPECT_NE(errorOf(file.substr(0, length)), "") << length;
}

TEST(Npy, HeaderMayBeInAnyOrderAndStyle) {
  EXPECT_EQ(errorOf(withHeader(
                R"({"shape":(2L,),"descr":"<u2","fortran_order":True})")),
            "");
}

TEST(Npy, MalformedHeaders) {
  for (const char *header :
       {"{}", "{'descr': '<i2', 'shape': (2,)}",
        "{'descr': '<i2', 'shape': (-2,), 'fortran_order': False}",
        "{'descr': '<i2', 'shape': (1,), 'shape': (2,)}",
        "{'descr': '', 'shape': (2,), 'fortran_order': False}",
        "{'descr': '<i2', 'shape': (2,), 'fortran_order': 0}", "{'descr"})
    EXPECT_THAT(errorOf(withHeader(header)), HasSubstr("malformed")) << header;
}

TEST(Npy, SizeThatOverflowsIsTruncation) {
  EXPECT_THAT(errorOf(withHeader("{'descr': '<i2', 'fortran_order': False, "
                                 "'shape': (4294967296, 4294967296)}")),
              HasSubstr("truncated"));
}

} // namespace
