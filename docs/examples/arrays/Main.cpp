// Runs a file of the array language: example-arrays DEVICE FILE [--explain]

#include "Language.h"

#include "multiramp/JIT.h"

#include <fstream>
#include <iostream>

template <typename T>
static T check(mr::Result<T> &&result) {
  if (!result)
    throw mr::Error(result.error());
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

namespace {
struct Session {
  void run(const Statement &statement) {
    const Expression &target = statement.target;
    bool isNew = !arrays.contains(target.name);
    if (statement.kind == Statement::Declare ||
        (isNew && statement.kind != Statement::Print &&
         target.operands.empty()))
      declare(target);
    else if (isNew)
      refuse(target.location, "unknown array '" + target.name + "'");
    if (statement.kind == Statement::Print)
      print(target.name);
    else if (statement.kind != Statement::Declare)
      compute(statement);
  }

  void declare(const Expression &array) {
    std::vector<int64_t> sizes;
    for (const Expression &size : array.operands) {
      sizes.push_back(static_cast<int64_t>(std::min(size.number, 1e18)));
      if (size.kind != Expression::Number ||
          size.number != static_cast<double>(sizes.back()))
        refuse(size.location, "a size must be a whole number");
    }
    mr::Buffer buffer = check(device.allocate(mr::ElementType::F32, sizes));
    check(buffer.write(std::vector<float>(buffer.getElementCount())));
    arrays[array.name] = buffer;
  }

  void compute(const Statement &statement) {
    Program program = lower(statement, arrays);
    mr::Kernel kernel = check(jit.compile(program.source, device));
    for (const mr::Remark &remark : kernel.getArtifact().remarks)
      if (explains && remark.kind == mr::RemarkKind::Vectorized)
        std::cout << "line " << remark.location.line << ": " << remark.message
                  << "\n";
    std::vector<mr::Argument> arguments;
    arguments.reserve(program.parameters.size());
    for (const std::string &name : program.parameters)
      arguments.emplace_back(arrays.at(name));
    check(queue.call(kernel, arguments));
  }

  void print(const std::string &name) {
    std::cout << name << " =";
    for (float element : check(arrays.at(name).read<float>()))
      std::cout << " " << element;
    std::cout << "\n";
  }

  mr::Device device;
  bool explains;
  mr::Queue queue = check(device.createQueue());
  mr::JIT jit;
  Arrays arrays;
};
} // namespace

int main(int argc, char **argv) try {
  if (argc < 3)
    throw mr::Error{"usage: example-arrays DEVICE FILE [--explain]"};
  std::ifstream file(argv[2]);
  if (!file)
    throw mr::Error{std::string("cannot open ") + argv[2]};
  Session session{check(mr::Device::open(argv[1])), argc > 3};
  mr::SourceLocation where{argv[2], 1, 1};
  for (std::string line; std::getline(file, line); ++where.line) {
    line = line.substr(0, line.find('#'));
    if (line.find_first_not_of(" \t\r") != std::string::npos)
      session.run(parse(line, where));
  }
  check(session.queue.sync());
} catch (const mr::Error &error) {
  std::cout.flush();
  std::cerr << "error: " << error.message << "\n";
  return 1;
}
