#include "codegen/Common/NestingScan.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace multiramp;

namespace {

bool isWordCharacter(char c) { return isAlnum(c) || c == '_'; }

size_t stringLength(StringRef text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// The start of `text`, up to where the next token of interest may begin.
StringRef nextToken(StringRef text) {
  if (text.starts_with("//"))
    return text.take_until([](char c) { return c == '\n' || c == '\r'; });
  if (text.starts_with("\""))
    return text.take_front(stringLength(text));
  for (StringRef notBracket : {"->", "<="})
    if (text.starts_with(notBracket))
      return notBracket;
  if (isDigit(text.front()))
    return text.take_while(isDigit);
  if (isWordCharacter(text.front()))
    return text.take_while(isWordCharacter);
  return text.take_front();
}

bool isOneOf(StringRef token, StringRef characters) {
  return token.size() == 1 && characters.contains(token.front());
}

bool isAffineOperator(StringRef token) {
  return isOneOf(token, "+-*") || token == "mod" || token == "floordiv" ||
         token == "ceildiv";
}

struct OpenBracket {
  bool isAngle;
  /// Of the expression that the bracket interrupts.
  size_t operatorsBefore;

  /// Within other brackets, '>' is a comparison.
  bool isClosedBy(StringRef token) const {
    return isOneOf(token, isAngle ? ">" : ")]}");
  }
};

} // namespace

std::optional<NestingFault> multiramp::scanNesting(StringRef text) {
  SmallVector<OpenBracket> enclosing;
  size_t operators = 0;
  for (size_t offset = 0; offset < text.size();) {
    StringRef token = nextToken(text.drop_front(offset));
    if (isOneOf(token, "([{<"))
      enclosing.push_back({token == "<", operators});
    else if (!enclosing.empty() && enclosing.back().isClosedBy(token))
      enclosing.pop_back();
    else if (isOneOf(token, ",:="))
      operators = enclosing.empty() ? 0 : enclosing.back().operatorsBefore;
    else if (isAffineOperator(token))
      ++operators;

    if (enclosing.size() > maxBracketDepth)
      return {{offset, "brackets are nested deeper than the limit of " +
                           utostr(maxBracketDepth)}};
    if (operators > maxAffineOperators)
      return {{offset, "an affine expression has more operators than the "
                       "limit of " +
                           utostr(maxAffineOperators)}};
    offset += token.size();
  }
  return std::nullopt;
}
