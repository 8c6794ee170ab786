#include "lib/Frontend/NestingScan.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace multiramp;

namespace {

bool isWordCharacter(char c) {
  return isAlnum(c) || c == '_' || c == '$' || c == '.';
}

/// Of the start of `text`: its first character, and those that `continues`.
template <typename Predicate>
size_t lengthWhile(StringRef text, Predicate continues) {
  return std::find_if_not(text.begin() + 1, text.end(), continues) -
         text.begin();
}

size_t stringLength(StringRef text) {
  // Weights are long strings without escapes, which `find` crosses quickly.
  StringRef plain = text.take_front(text.find('"', 1));
  plain = plain.take_front(plain.find('\n'));
  size_t end = std::min(plain.find('\\'), plain.size());
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

/// Of the start of `text`, up to where the next token of interest may begin.
size_t tokenLength(StringRef text) {
  switch (text.front()) {
  case '"':
    return stringLength(text);
  case '/':
    if (!text.starts_with("//"))
      return 1;
    return lengthWhile(text, [](char c) { return c != '\n' && c != '\r'; });
  case '-':
  case '<':
    return text.starts_with("->") || text.starts_with("<=") ? 2 : 1;
  case '#':
  case '!':
  case '%':
  case '@':
    if (text.size() > 1 && isDigit(text[1]))
      return lengthWhile(text, isDigit);
    return lengthWhile(text, [&](char c) {
      return isWordCharacter(c) || (c == '-' && text.front() != '@');
    });
  default:
    if (isDigit(text.front()))
      return lengthWhile(text, isDigit);
    if (isAlpha(text.front()) || text.front() == '_')
      return lengthWhile(text, isWordCharacter);
    return 1;
  }
}

bool isAffineOperator(StringRef token) {
  return token == "+" || token == "-" || token == "*" || token == "mod" ||
         token == "floordiv" || token == "ceildiv";
}

/// Digits, or what follows the first of them in `0xFF` and `4x8xf32`.
bool isNumberOrShape(StringRef token) {
  return isDigit(token.front()) ||
         (token.size() > 1 && token.front() == 'x' && isHexDigit(token[1]));
}

/// A name such as `arith.addi` that names no attribute, or `"arith.addi"(`.
bool isOpName(StringRef token, StringRef rest) {
  if (token.front() == '"')
    return rest.starts_with("(");
  if (!isAlpha(token.front()) ||
      !(token.contains('.') || token == "module" || token == "call"))
    return false;
  return rest.ltrim().take_front().find_first_of("=,}") == StringRef::npos;
}

class NestingScanner {
public:
  explicit NestingScanner(size_t sourceBytes) : sourceBytes(sourceBytes) {}

  void take(StringRef token, StringRef rest) {
    alias.bytes += token.size();
    switch (token.size() == 1 ? token.front() : '\0') {
    case '(':
    case '[':
    case '{':
    case '<':
      enclosing.push_back({token == "<", operators});
      return reach(enclosing.size());
    case ')':
    case ']':
    case '}':
    case '>':
      // Within other brackets, '>' is a comparison.
      if (!enclosing.empty() && enclosing.back().isAngle == (token == ">"))
        enclosing.pop_back();
      return;
    case ',':
    case ':':
    case '=':
      operators = enclosing.empty() ? 0 : enclosing.back().operatorsBefore;
      return;
    default:
      return takeWord(token, rest);
    }
  }

  /// The limit that has been passed, if one has.
  std::optional<std::string> findFault() const {
    if (deepest > maxBracketDepth)
      return describeTooDeep();
    if (operators > maxAffineOperators)
      return describeTooManyOperators();
    if (longestNumber > maxNumberLength)
      return "a number or a shape is longer than the limit of " +
             utostr(maxNumberLength) + " characters";
    if (ops > maxOpsInSource)
      return describeTooManyOps();
    if (!aliasName.empty() && alias.bytes > maxExpandedBytes + sourceBytes)
      return "an alias stands for more than the limit of " +
             utostr(maxExpandedBytes) + " bytes of text";
    return std::nullopt;
  }

private:
  struct OpenBracket {
    bool isAngle;
    /// Of the expression that the bracket interrupts.
    size_t operatorsBefore;
  };
  struct Alias {
    size_t depth = 0;
    size_t bytes = 0;
  };

  void takeWord(StringRef token, StringRef rest) {
    if (token.front() == '#' || token.front() == '!') {
      if (enclosing.empty() && rest.ltrim().starts_with("="))
        return beginDefinition(token);
      Alias used = aliases.lookup(token);
      alias.bytes += used.bytes;
      reach(enclosing.size() + used.depth);
    } else if (isNumberOrShape(token)) {
      longestNumber = std::max(longestNumber, token.size());
    } else if (isAffineOperator(token)) {
      ++operators;
    } else if (isOpName(token, rest)) {
      ++ops;
      if (enclosing.empty())
        beginDefinition("");
    }
  }

  void reach(size_t depth) {
    deepest = std::max(deepest, depth);
    alias.depth = std::max(alias.depth, depth);
  }

  /// Ends the definition before, if any.
  void beginDefinition(StringRef name) {
    if (!aliasName.empty())
      aliases[aliasName] = alias;
    aliasName = name;
    alias = {};
  }

  size_t sourceBytes;
  SmallVector<OpenBracket> enclosing;
  size_t deepest = 0;
  size_t operators = 0;
  size_t longestNumber = 0;
  size_t ops = 0;
  StringMap<Alias> aliases;
  /// The one that is being defined, if it has a name.
  StringRef aliasName;
  Alias alias;
};

} // namespace

std::string multiramp::describeTooDeep() {
  return "brackets are nested deeper than the limit of " +
         utostr(maxBracketDepth);
}

std::string multiramp::describeTooManyOperators() {
  return "an affine expression has more operators than the limit of " +
         utostr(maxAffineOperators);
}

std::string multiramp::describeTooManyOps() {
  return "the program has more than the limit of " + utostr(maxOpsInSource) +
         " ops";
}

std::optional<NestingFault> multiramp::scanNesting(StringRef text) {
  NestingScanner scanner(text.size());
  for (size_t offset = 0; offset < text.size();) {
    if (isSpace(text[offset])) {
      ++offset;
      continue;
    }
    StringRef token = text.substr(offset, tokenLength(text.substr(offset)));
    scanner.take(token, text.substr(offset + token.size()));
    if (std::optional<std::string> message = scanner.findFault())
      return {{offset, std::move(*message)}};
    offset += token.size();
  }
  return std::nullopt;
}
