#include "Language.h"

#include <cctype>
#include <charconv>

namespace {

class Parser {
public:
  Parser(const std::string &line, const mr::SourceLocation &where)
      : line(line), where(where) {}

  Statement statement() {
    Statement statement{Statement::Assign, name()};
    if (statement.target.name == "array" || statement.target.name == "print")
      statement = {statement.target.name == "array" ? Statement::Declare
                                                    : Statement::Print,
                   name()};
    else if (accept("+="))
      statement = {Statement::Accumulate, statement.target, sum()};
    else if (expect("="))
      statement.value = sum();
    if (here().column <= line.size())
      refuse(here(), "expected the end of the line");
    return statement;
  }

private:
  /// Skips spaces.
  mr::SourceLocation here() {
    next = std::min(line.find_first_not_of(" \t\r", next), line.size());
    return {where.file, where.line, static_cast<uint32_t>(next + 1)};
  }
  bool accept(std::string_view text) {
    bool found = line.compare(here().column - 1, text.size(), text) == 0;
    next += found ? text.size() : 0;
    return found;
  }
  bool expect(const std::string &text) {
    if (!accept(text))
      refuse(here(), "expected '" + text + "'");
    return true;
  }

  Expression sum() {
    return chain("+", mr::Op::Add, "-", mr::Op::Sub, &Parser::product);
  }
  Expression product() {
    return chain("*", mr::Op::Mul, "/", mr::Op::Div, &Parser::factor);
  }
  Expression chain(const char *one, mr::Op first, const char *other,
                   mr::Op second, Expression (Parser::*operand)()) {
    for (Expression left = (this->*operand)();;) {
      mr::SourceLocation at = here();
      bool isFirst = accept(one);
      if (!isFirst && !accept(other))
        return left;
      left = {Expression::Operation,     at, 0, "", isFirst ? first : second,
              {left, (this->*operand)()}};
    }
  }

  Expression factor() {
    Expression node{Expression::Number, here()};
    if (accept("-"))
      return {Expression::Operation, node.location, 0, "",
              mr::Op::Neg,           {factor()}};
    if (accept("(")) {
      node = sum();
      expect(")");
    } else if (std::isdigit(static_cast<unsigned char>(line[next]))) {
      auto [end, error] =
          std::from_chars(&line[next], line.data() + line.size(), node.number);
      if (error != std::errc())
        refuse(node.location, "the number is out of range");
      next = end - line.data();
    } else if (node = name(); accept("(")) {
      // Every operation of the Builder is a function, under its own name.
      for (node.op = {}; mr::nameOf(node.op) != node.name;
           node.op = static_cast<mr::Op>(static_cast<int>(node.op) + 1))
        if (mr::nameOf(node.op).empty())
          refuse(node.location, "unknown function '" + node.name + "'");
      node.kind = Expression::Operation;
      node.operands = list(")");
    }
    return node;
  }

  Expression name() {
    Expression node{Expression::Name, here()};
    while (std::isalnum(static_cast<unsigned char>(line[next])))
      node.name += line[next++];
    if (node.name.empty())
      refuse(node.location, "expected a name");
    if (accept("["))
      node.operands = list("]");
    return node;
  }

  std::vector<Expression> list(const std::string &closer) {
    std::vector<Expression> items = {sum()};
    while (accept(","))
      items.push_back(sum());
    expect(closer);
    return items;
  }

  const std::string &line;
  const mr::SourceLocation &where;
  size_t next = 0;
};

} // namespace

Statement parse(const std::string &line, const mr::SourceLocation &where) {
  if (line.size() > 1000) // This bounds the recursion.
    refuse(where, "the line is longer than 1000 characters");
  return Parser(line, where).statement();
}
