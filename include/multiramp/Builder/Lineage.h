// A private part of `Value` and `Array`.

#ifndef MULTIRAMP_BUILDER_LINEAGE_H
#define MULTIRAMP_BUILDER_LINEAGE_H

#include <cstdint>
#include <memory>

namespace multiramp::recording {

class Recorder;
struct HandleState;

/// What a handle stands for. Two with equal referents are interchangeable.
struct Referent {
  /// Null for a literal.
  const Recorder *recorder = nullptr;
  /// The bits of a literal, or else the number of a value or of an array.
  uint64_t bits = 0;
  /// A `ScalarType`.
  uint8_t type = 0;
  bool isArray = false;

  bool operator==(const Referent &) const = default;
};

/// When a handle was assigned, and from which other handle. C++ runs the body
/// of a loop or branch exactly once, so the Builder needs this to refuse an
/// assignment that only the program's control flow could give its meaning.
class Lineage {
public:
  Lineage() = default;
  explicit Lineage(const Referent &referent);
  /// A copy is a new handle. A move, as when a vector grows, is the same one.
  Lineage(const Lineage &other);
  Lineage(Lineage &&other) noexcept;
  Lineage &operator=(const Lineage &other);
  ~Lineage();

  /// Null if the handle has always been empty.
  const std::shared_ptr<HandleState> &getState() const { return state; }

private:
  std::shared_ptr<HandleState> state;
};

} // namespace multiramp::recording

#endif // MULTIRAMP_BUILDER_LINEAGE_H
