// A small array language. Each line is one of:
//
//   array A[2, 3]                  floats, all zero
//   C[i, j] += A[i, k] * B[k, j]   for each i and j, summed over k
//   a = 2                          a scalar is an array of rank 0
//   print C

#ifndef EXAMPLES_ARRAYS_LANGUAGE_H
#define EXAMPLES_ARRAYS_LANGUAGE_H

#include "multiramp/Buffer.h"
#include "multiramp/Builder.h"

#include <map>
#include <string>
#include <vector>

namespace mr = multiramp;

struct Expression {
  enum Kind { Number, Name, Operation } kind;
  mr::SourceLocation location;
  double number = 0;
  std::string name;
  mr::Op op = mr::Op::Add;
  /// The subscripts of a name, or the operands of an operation.
  std::vector<Expression> operands;
};

struct Statement {
  enum Kind { Declare, Print, Assign, Accumulate } kind;
  Expression target, value;
};

using Arrays = std::map<std::string, mr::Buffer>;

struct Program {
  mr::Source source;
  /// The names of the arrays to pass to the kernel.
  std::vector<std::string> parameters;
};

[[noreturn]] inline void refuse(const mr::SourceLocation &at,
                                const std::string &why) {
  throw mr::Error{at.file + ":" + std::to_string(at.line) + ":" +
                      std::to_string(at.column) + ": " + why,
                  at};
}

Statement parse(const std::string &line, const mr::SourceLocation &where);
/// Fuses an assignment into one kernel.
Program lower(const Statement &statement, const Arrays &arrays);

#endif // EXAMPLES_ARRAYS_LANGUAGE_H
