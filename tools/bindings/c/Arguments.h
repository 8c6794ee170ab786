// From the C API's arguments to the runtime's.

#ifndef MULTIRAMP_TOOLS_BINDINGS_C_ARGUMENTS_H
#define MULTIRAMP_TOOLS_BINDINGS_C_ARGUMENTS_H

#include "multiramp-c/Queue.h"
#include "multiramp/Argument.h"
#include "multiramp/Source.h"

namespace multiramp::capi {

/// Keeps its memory from one list to the next, so a warm call allocates
/// nothing.
class ArgumentList {
public:
  /// The result is valid until the next call. Errors call each of them `noun`.
  Result<Arguments> read(const MrArgument *given, size_t count,
                         std::string_view noun);

  /// Gives the caller the buffers that a call has left in the places of the
  /// last list.
  void deliverBuffers();

private:
  Result<Argument> readOne(const MrArgument &given);

  std::vector<Argument> arguments;
  /// The caller's places, and the handles that they will get.
  std::vector<std::pair<MrBuffer **, std::unique_ptr<Buffer>>> places;
  /// Computes the strides of an array that came without them.
  Layout dense;
};

/// Sets each place among `results` to null, as a call that fails leaves it.
void clearPlaces(const MrArgument *results, size_t count);

Result<FixedArgument::Number> readNumber(const MrArgument &given);

} // namespace multiramp::capi

#endif // MULTIRAMP_TOOLS_BINDINGS_C_ARGUMENTS_H
