#include "tools/Harness/Npy.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "multiramp/Layout.h"

#include "llvm/ADT/StringRef.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

using namespace multiramp;
using namespace multiramp::tools;
using llvm::StringRef;

namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  /// As in "<f4": the byte order, the kind and the width.
  StringRef descriptor;
  bool isColumnMajor = false;
  std::vector<int64_t> sizes;
};

/// Reads the Python dictionary that describes the array.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : text(text) {}

  Result<Header> parse() {
    Header header;
    std::vector<StringRef> keys;
    bool isValid = take("{");
    while (isValid && !take("}")) {
      StringRef key = takeString();
      isValid = std::ranges::count(keys, key) == 0 && take(":") &&
                takeValue(key, header);
      keys.push_back(key);
      take(",");
    }
    if (!isValid && text.starts_with("["))
      return makeError("its elements are records, not numbers");
    if (!isValid || keys.size() != 3)
      return makeError("its header is malformed");
    return header;
  }

private:
  bool take(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  StringRef takeString() {
    for (StringRef quote : {"'", "\""}) {
      if (take(quote)) {
        auto [contents, rest] = text.split(quote);
        text = rest;
        return contents;
      }
    }
    return "";
  }

  bool takeSizes(std::vector<int64_t> &sizes) {
    if (!take("("))
      return false;
    while (!take(")")) {
      int64_t &size = sizes.emplace_back();
      if (text.consumeInteger(10, size) || size < 0)
        return false;
      take("L");
      take(",");
    }
    return true;
  }

  bool takeValue(StringRef key, Header &header) {
    if (key == "shape")
      return takeSizes(header.sizes);
    if (key == "fortran_order") {
      header.isColumnMajor = take("True");
      return header.isColumnMajor || take("False");
    }
    header.descriptor = takeString();
    return key == "descr" && header.descriptor.size() >= 2;
  }

  StringRef text;
};

/// The descriptor that we write, without its byte order.
std::string describe(ElementType type, Sign sign) {
  char kind = type == ElementType::I1     ? 'b'
              : type == ElementType::BF16 ? 'V'
              : isFloat(type)             ? 'f'
              : sign == Sign::Unsigned    ? 'u'
                                          : 'i';
  return fmt::format("{}{}", kind, byteSize(type));
}

std::string nameElements(StringRef descriptor) {
  char kind = descriptor[1];
  uint16_t bytes = 0;
  if (kind == 'b')
    return "i1 (bool)";
  if (!StringRef("fiuc").contains(kind) ||
      descriptor.drop_front(2).getAsInteger(10, bytes))
    return "'" + descriptor.str() + "'";
  if (kind == 'c')
    return fmt::format("complex{}", 8 * bytes);
  return fmt::format("{0}{1} ({2}{1})", kind == 'f' ? 'f' : 'i', 8 * bytes,
                     kind == 'f'   ? "float"
                     : kind == 'u' ? "uint"
                                   : "int");
}

Result<void> checkElements(StringRef descriptor, ElementType type, Sign sign) {
  std::string found = descriptor.drop_front().str();
  if (found.front() == 'u' && sign == Sign::Unstated)
    found.front() = 'i';
  if (found != describe(type, sign))
    return makeError("its elements are {}, but the parameter's are {}",
                     nameElements(descriptor), describeType(type, sign));
  return {};
}

/// Leaves the data in `file`.
Result<Header> takeHeader(StringRef &file) {
  if (!file.consume_front(magic) || file.size() < 2)
    return makeError("it is not a .npy file");
  unsigned version = file.bytes_begin()[0];
  if (version < 1 || version > 3)
    return makeError("it has version {} of the .npy format, not 1 to 3",
                     version);
  file = file.drop_front(2);
  StringRef lengthBytes = file.take_front(version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, lengthBytes.data(), lengthBytes.size());
  file = file.drop_front(lengthBytes.size());
  if (length == 0 || file.size() < length)
    return makeError("it is truncated in its header");
  StringRef text = file.take_front(length);
  file = file.drop_front(length);
  return HeaderParser(text).parse();
}

void copyElements(const Header &header, StringRef data, Array &array) {
  size_t width = byteSize(array.type);
  if (header.isColumnMajor) {
    std::byte *next = array.bytes.data();
    forEachOffset(array.sizes,
                  Layout::columnMajor(array.type, array.sizes).strides,
                  [&](int64_t offset) {
                    std::memcpy(next, data.data() + offset * width, width);
                    next += width;
                  });
  } else {
    std::ranges::copy(std::as_bytes(std::span(data).first(array.bytes.size())),
                      array.bytes.begin());
  }
  if (header.descriptor.front() == '>')
    for (auto at = array.bytes.begin(); at != array.bytes.end(); at += width)
      std::reverse(at, at + width);
  // NumPy takes any byte but 0 for true; kernels take only 1.
  if (array.type == ElementType::I1)
    for (std::byte &element : array.bytes)
      element = static_cast<std::byte>(element != std::byte{0});
}

} // namespace

Result<Array> tools::parseNpy(std::string_view file, ElementType type,
                              Sign sign) {
  StringRef data = file;
  MULTIRAMP_LET(header, takeHeader(data));
  // A program takes complex numbers as a last dimension of their two parts.
  bool isComplex = (type == ElementType::F32 && header.descriptor == "<c8") ||
                   (type == ElementType::F64 && header.descriptor == "<c16");
  if (isComplex && header.isColumnMajor)
    return makeError("its complex numbers are in Fortran order; save "
                     "np.ascontiguousarray of it");
  if (isComplex)
    header.sizes.push_back(2);
  else
    MULTIRAMP_TRY(checkElements(header.descriptor, type, sign));
  if (data.size() < countBytes(type, header.sizes))
    return makeError("it is truncated: {} bytes are too few for shape {}",
                     data.size(), fmt::join(header.sizes, "x"));
  MULTIRAMP_LET(array, Array::zeros(type, header.sizes));
  array.sign = sign;
  copyElements(header, data, array);
  return std::move(array);
}

std::string tools::formatNpy(const Array &array) {
  bool hasOrder = byteSize(array.type) > 1 && array.type != ElementType::BF16;
  std::string header = fmt::format(
      "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
      hasOrder ? '<' : '|', describe(array.type, array.sign),
      fmt::join(array.sizes, ", "), array.sizes.size() == 1 ? "," : "");
  // NumPy leaves room for the first size to grow to 21 digits, and aligns the
  // data to 64 bytes with at least one more space.
  if (!array.sizes.empty())
    header.append(21 - fmt::to_string(array.sizes.front()).size(), ' ');
  size_t prefixBytes = magic.size() + 4;
  header.append(64 - (prefixBytes + header.size() + 1) % 64, ' ');
  header += '\n';

  std::string file(magic);
  file += {1, 0, static_cast<char>(header.size()),
           static_cast<char>(header.size() >> 8)};
  file += header;
  file.append(reinterpret_cast<const char *>(array.bytes.data()),
              array.bytes.size());
  return file;
}
