// The JIT, with its sources and options. `multiramp.JIT` is the public face.

#include "multiramp/JIT.h"
#include "tools/bindings/python/Native/Handles.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

namespace multiramp::python {

using NamedConstant = std::pair<std::variant<int, std::string>,
                                std::variant<int64_t, uint64_t, double>>;

static void bindSource(nb::module_ &module) {
  nb::class_<Source>(module, "Source", "A program, as MLIR text or bytecode.")
      .def(
          "__init__",
          [](Source *self, const std::variant<nb::str, nb::bytes> &program,
             const nb::str &name) {
            const auto *bytes = std::get_if<nb::bytes>(&program);
            new (self) Source{bytes ? std::string(bytes->c_str(), bytes->size())
                                    : encodeText(std::get<nb::str>(program)),
                              encodeText(name)};
          },
          "program"_a, "name"_a = Source().name,
          "Errors and remarks give `name` as their file.")
      .def_prop_ro("name",
                   [](const Source &self) { return decodeText(self.name); })
      .def("__str__",
           [](const Source &self) { return decodeText(self.bytes); });
}

static void bindOptions(nb::module_ &module) {
  nb::class_<CompileOptions>(module, "CompileOptions")
      .def(
          "__init__",
          [](CompileOptions *self, std::string entry, bool strict, bool checked,
             bool unchecked, bool asWritten, bool requestLanes,
             bool flushDenormals, bool profile, bool noMatrixUnits,
             FloatMode floatMode, const std::vector<NamedConstant> &constants,
             BackendOptions backend) {
            new (self) CompileOptions();
            self->entry = std::move(entry);
            self->strict = strict;
            self->checked = checked;
            self->unchecked = unchecked;
            self->asWritten = asWritten;
            self->requestLanes = requestLanes;
            self->flushDenormals = flushDenormals;
            self->profile = profile;
            self->noMatrixUnits = noMatrixUnits;
            self->floatMode = floatMode;
            self->backend = std::move(backend);
            for (const auto &[parameter, value] : constants)
              self->constants.push_back(
                  {parameter, std::visit(
                                  [](auto number) {
                                    return FixedArgument::Number(number);
                                  },
                                  value)});
          },
          nb::kw_only(), "entry"_a = "", "strict"_a = false,
          "checked"_a = false, "unchecked"_a = false, "as_written"_a = false,
          "request_lanes"_a = false, "flush_denormals"_a = false,
          "profile"_a = false, "no_matrix_units"_a = false,
          "float_mode"_a = FloatMode::Exact,
          "constants"_a = std::vector<NamedConstant>(),
          "backend"_a = BackendOptions());
  nb::enum_<OutputForm>(module, "OutputForm")
      .value("MLIR", OutputForm::MLIR)
      .value("LLVM", OutputForm::LLVM)
      .value("ASM", OutputForm::Assembly)
      .value("BINARY", OutputForm::Binary)
      .value("ARTIFACT", OutputForm::Artifact)
      .value("HEADER", OutputForm::Header);
  nb::class_<CacheStatistics>(module, "CacheStatistics",
                              "Counts of a JIT's lookups in its cache.")
      .def_ro("memory_hits", &CacheStatistics::memoryHits)
      .def_ro("disk_hits", &CacheStatistics::diskHits)
      .def_ro("misses", &CacheStatistics::misses);
}

void bindCompiler(nb::module_ &module) {
  bindSource(module);
  bindOptions(module);
  nb::class_<JIT>(module, "Compiler")
      .def(
          "__init__",
          [](JIT *self, bool cache, const nb::str &folder,
             std::optional<uint64_t> memoryBytes,
             std::optional<uint64_t> diskBytes, unsigned threads) {
            JITOptions options{.cache = cache,
                               .cacheFolder = encodeText(folder)};
            options.maxMemoryCacheBytes =
                memoryBytes.value_or(options.maxMemoryCacheBytes);
            options.maxDiskCacheBytes =
                diskBytes.value_or(options.maxDiskCacheBytes);
            options.compileThreads = threads;
            new (self) JIT(options);
          },
          "cache"_a, "folder"_a, "memory_bytes"_a.none(), "disk_bytes"_a.none(),
          "threads"_a)
      .def("compile_for_device",
           [](const JIT &self, const Source &source, const PythonDevice &device,
              const CompileOptions &options) {
             return PythonKernel{checkWithoutGil([&] {
                                   return self.compile(source, device.device,
                                                       options);
                                 }),
                                 device};
           })
      .def("compile_for_target",
           [](const JIT &self, const Source &source, std::string_view target,
              const CompileOptions &options) {
             return checkWithoutGil(
                 [&] { return self.compile(source, target, options); });
           })
      .def("load",
           [](const JIT &self, const Artifact &artifact,
              const PythonDevice &device) {
             return PythonKernel{checkWithoutGil([&] {
                                   return self.load(artifact, device.device);
                                 }),
                                 device};
           })
      .def("emit",
           [](const JIT &self, const Source &source, std::string_view target,
              OutputForm form, const CompileOptions &options) {
             std::string output = checkWithoutGil(
                 [&] { return self.emit(source, target, form, options); });
             return nb::bytes(output.data(), output.size());
           })
      .def_prop_ro("cache_statistics", &JIT::getCacheStatistics);
}

} // namespace multiramp::python
