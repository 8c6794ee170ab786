// Compiled kernels as plain values, with their signatures and remarks.

#include "multiramp/Artifact.h"
#include "tools/bindings/python/Native/Types.h"

#include <nanobind/stl/filesystem.h>

namespace multiramp::python {

static nb::bytes serialize(const Artifact &artifact) {
  std::string bytes = artifact.serialize();
  return nb::bytes(bytes.data(), bytes.size());
}

static Artifact deserialize(const nb::bytes &bytes) {
  return check(Artifact::deserialize({bytes.c_str(), bytes.size()}));
}

static void bindRemark(nb::module_ &module) {
  nb::enum_<RemarkKind>(module, "RemarkKind", "What a remark is about.")
      .value("VECTORIZED", RemarkKind::Vectorized)
      .value("SERIALIZED", RemarkKind::Serialized)
      .value("ACCESS", RemarkKind::Access)
      .value("LAUNCH", RemarkKind::Launch)
      .value("NOTE", RemarkKind::Note)
      .value("SCHEDULE", RemarkKind::Schedule);
  nb::class_<Remark>(module, "Remark",
                     "What the compiler says about a loop or an access.")
      .def_ro("kind", &Remark::kind)
      .def_ro("location", &Remark::location)
      .def_ro("message", &Remark::message)
      .def("__repr__", [](const Remark &remark) {
        return nb::str("{}: {}").format(remark.location, remark.message);
      });
}

static void bindParameter(nb::module_ &module) {
  nb::class_<Parameter>(module, "Parameter", "What a kernel takes.")
      .def(
          "__init__",
          [](Parameter *self, const std::string &name, TypeLike given,
             std::optional<unsigned> rank, Access access) {
            ScalarType type = given;
            new (self) Parameter(
                rank ? Parameter::buffer(name, storageOf(type), *rank, access)
                     : Parameter::scalar(name, storageOf(type)));
            self->sign = signOf(type);
          },
          "name"_a, "type"_a, "rank"_a = nb::none(),
          "access"_a = Access::ReadWrite,
          "Describes a parameter of an external kernel. Without a rank it is "
          "a number.")
      .def_ro("name", &Parameter::name)
      .def_prop_ro(
          "type",
          [](const Parameter &self) { return joinSign(self.type, self.sign); })
      .def_ro("is_array", &Parameter::isBuffer)
      .def_prop_ro(
          "shape",
          [](const Parameter &self) {
            std::vector<std::optional<int64_t>> sizes;
            sizes.reserve(self.sizes.size());
            for (int64_t size : self.sizes)
              sizes.push_back(size == kDynamic ? std::nullopt
                                               : std::optional(size));
            return sizes;
          },
          "None stands for a size that the call decides.")
      .def_ro("access", &Parameter::access)
      .def_ro("noalias", &Parameter::noalias);
}

void bindArtifacts(nb::module_ &module) {
  bindRemark(module);
  bindParameter(module);
  nb::class_<Artifact>(module, "Artifact",
                       "A compiled kernel as a value, which can be pickled. "
                       "`JIT.load` puts it on a device.")
      .def_ro("backend", &Artifact::backend)
      .def_ro("target", &Artifact::target)
      .def_ro("entry", &Artifact::entry)
      .def_ro("remarks", &Artifact::remarks)
      .def_prop_ro("parameters",
                   [](const Artifact &self) -> const std::vector<Parameter> & {
                     return self.signature.parameters;
                   })
      .def_prop_ro("result_types",
                   [](const Artifact &self) {
                     const Signature &signature = self.signature;
                     std::vector<ScalarType> types(signature.results.size());
                     for (size_t n = 0; n < types.size(); ++n)
                       types[n] = joinSign(signature.results[n],
                                           signature.getResultSign(n));
                     return types;
                   })
      .def_static(
          "external",
          [](std::string backend, const nb::bytes &code, std::string entry,
             std::vector<Parameter> parameters, std::optional<Size3> size) {
            return Artifact::external(
                std::move(backend), {code.c_str(), code.size()},
                std::move(entry), std::move(parameters), size);
          },
          "backend"_a, "code"_a, "entry"_a, "parameters"_a,
          "group_size"_a = nb::none(),
          "Wraps a kernel from another compiler, for `Queue.launch`.")
      .def("serialize", serialize, "The bytes of an artifact file.")
      .def_static("deserialize", deserialize, "data"_a,
                  "Checks and reads what `serialize` gave.")
      .def(
          "save",
          [](const Artifact &self, const std::filesystem::path &path) {
            checkWithoutGil([&] { return self.save(path); });
          },
          "path"_a, "Replaces the file atomically.")
      .def_static(
          "load",
          [](const std::filesystem::path &path) {
            return checkWithoutGil([&] { return Artifact::load(path); });
          },
          "path"_a, "Reads a file that `save` or `ir-compile` wrote.")
      .def(
          "__eq__",
          [](const Artifact &self, nb::handle other) {
            return nb::isinstance<Artifact>(other) &&
                   self == nb::cast<const Artifact &>(other);
          },
          nb::arg().none())
      .def("__getstate__", serialize)
      .def("__setstate__", [](Artifact &self, const nb::bytes &bytes) {
        new (&self) Artifact(deserialize(bytes));
      });
}

} // namespace multiramp::python
