// The extension `multiramp._native`.

#define MULTIRAMP_DEFINE_NUMPY_API
#include "tools/bindings/python/Native/Types.h"

// The `main` of each tool, under the name that CMakeLists.txt gives it.
int irCompileMain(int argc, char **argv);
int irOptMain(int argc, char **argv);
int irRunMain(int argc, char **argv);

namespace multiramp::python {

nb::str decodeText(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), text.size(), "surrogateescape"));
}

std::string encodeText(nb::handle text) {
  auto bytes = nb::steal<nb::bytes>(
      PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid())
    throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

static nb::object importErrorClass(const char *name) {
  return nb::module_::import_("multiramp._error").attr(name);
}

nb::object wrapLocation(const SourceLocation &location) {
  return importErrorClass("SourceLocation")(decodeText(location.file),
                                            location.line, location.column);
}

void raise(const Error &error) {
  nb::object type = importErrorClass("Error");
  nb::object location =
      error.location.line ? wrapLocation(error.location) : nb::none();
  PyErr_SetObject(type.ptr(), type(decodeText(error.message), location).ptr());
  throw nb::python_error();
}

template <int (*Main)(int, char **)>
static int runTool(const std::vector<nb::bytes> &words) {
  std::vector<std::string> copies;
  std::vector<char *> pointers;
  copies.reserve(words.size());
  pointers.reserve(words.size() + 1);
  for (const nb::bytes &word : words)
    pointers.push_back(copies.emplace_back(word.c_str(), word.size()).data());
  pointers.push_back(nullptr);
  return Main(static_cast<int>(words.size()), pointers.data());
}

static void bindModule(nb::module_ &module) {
  // Handles may outlive the interpreter, which the runtime allows.
  nb::set_leak_warnings(false);
  if (PyArray_ImportNumPyAPI() < 0)
    throw nb::python_error();
  module.doc() = "MultiRamp's C++ API. Import its names from `multiramp`.";
  module.attr("VERSION") = MULTIRAMP_VERSION;
  bindTypes(module);
  bindArtifacts(module);
  bindDevices(module);
  bindBuffers(module);
  bindCompiler(module);
  bindRecorder(module);
  bindDispatcher(module);
  module.def("ir_compile", runTool<irCompileMain>, "argv"_a);
  module.def("ir_opt", runTool<irOptMain>, "argv"_a);
  module.def("ir_run", runTool<irRunMain>, "argv"_a);
}

} // namespace multiramp::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) { multiramp::python::bindModule(module); }
