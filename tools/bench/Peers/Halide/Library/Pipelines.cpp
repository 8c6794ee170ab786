// The kernels of tools/bench/kernels in Halide. It is told that buffers are
// aligned and, saxpy aside, their sizes, which tiles divide. Its first
// dimension is the dense one.

#include "tools/bench/Peers/Halide/Library/Pipelines.h"

using namespace Halide;
using multiramp::bench::HalidePipeline;
using multiramp::bench::HalideProgram;

namespace {

/// With no `sizes`, they are known only at the call.
void describe(OutputImageParam buffer, const std::vector<int> &sizes = {}) {
  buffer.set_host_alignment(64);
  for (int dim = 0; dim < buffer.dimensions(); ++dim)
    buffer.dim(dim).set_min(0);
  int stride = 1;
  for (int dim = 0; dim < std::ssize(sizes); stride *= sizes[dim++])
    buffer.dim(dim).set_extent(sizes[dim]).set_stride(stride);
}

/// An output that starts with what its buffer holds.
Func updateInPlace(Type type, const std::vector<Var> &variables) {
  Func output;
  output(variables) = undef(type);
  return output;
}

/// `C += product`, where `product` sums over `r` in a tile of registers.
///
///   nested        All three loops are vectors, and the sum is innermost.
///   nested-outer  The same, with the sum outermost.
///   otherwise     Rows are unrolled.
Func scheduleProduct(Func product, const RVar &r, const HalideProgram &p,
                     const Var &columnOfTiles) {
  Var x = product.args()[0], y = product.args()[1], yo, xi, yi;
  Func c = updateInPlace(product.type(), {x, y});
  c(x, y) += product(x, y);
  c.update()
      .tile(x, y, columnOfTiles, yo, xi, yi, p.x, p.y, TailStrategy::RoundUp)
      .reorder(xi, yi, yo, columnOfTiles);
  product.compute_at(c, yo);

  bool isNested = p.form.starts_with("nested");
  auto widen = [&](Stage stage, const Var &column, const Var &row) {
    stage.vectorize(column);
    isNested ? stage.vectorize(row) : stage.unroll(row);
  };
  widen(c.update(), xi, yi);
  widen(product, x, y);
  Stage sum = product.update();
  RVar ro, ri;
  sum.split(r, ro, ri, p.r);
  if (p.r > 1 && (p.form == "nested" || product.type().is_int()))
    sum.reorder(ri, x, y, ro).atomic().vectorize(ri);
  else if (p.form == "nested-outer")
    sum.reorder(x, y, ri, ro).atomic().vectorize(ri);
  else
    sum.reorder(x, y, ri, ro).unroll(ri);
  widen(sum, x, y);
  return c;
}

/// The form "packed" copies each panel of B first.
HalidePipeline defineSgemm(const HalideProgram &p) {
  ImageParam a(Float(32), 2), b(Float(32), 2);
  std::vector<int> sizes = {384, 384};
  describe(a, sizes);
  describe(b, sizes);
  Var x, y, xo;
  RDom r(0, 384);
  Func product;
  product(x, y) += a(r, y) * b(x, r);
  Func c = scheduleProduct(product, r, p, xo);
  if (p.form == "packed")
    b.in()
        .compute_at(c, xo)
        .store_in(MemoryType::Stack)
        .vectorize(b.in().args()[0]);
  describe(c.output_buffer(), sizes);
  return {c, {a, b}};
}

HalidePipeline defineIgemm(const HalideProgram &p) {
  ImageParam a(UInt(8), 2), b(Int(8), 3);
  describe(a, {384, 384});
  describe(b, {4, 384, 96});
  Var x, y, xo;
  RDom r(0, 384);
  Func product;
  product(x, y) += cast<int32_t>(cast<int16_t>(a(r, y)) * b(r % 4, x, r / 4));
  Func c = scheduleProduct(product, r, p, xo);
  describe(c.output_buffer(), {384, 384});
  return {c, {a, b}};
}

/// The taps of a tile are a vector if "nested", and else unrolled.
HalidePipeline defineConvolution(const HalideProgram &p) {
  ImageParam a(Float(32), 1), b(Float(32), 1);
  describe(a, {4096});
  describe(b, {64});
  RDom r(0, 4096, 0, 64);
  Func out = updateInPlace(Float(32), {Var()});
  out(r.x + r.y) += a(r.x) * b(r.y);
  RVar io, jo, i, j;
  Stage sum = out.update();
  sum.atomic().tile(r.x, r.y, io, jo, i, j, p.x, p.y).vectorize(i);
  p.form == "nested" && p.y > 1 ? sum.vectorize(j) : sum.unroll(j);
  describe(out.output_buffer(), {4159});
  return {out, {a, b}};
}

/// The form "unrolled" makes a vector of the outputs, and unrolls the four.
HalidePipeline defineDownsample(const HalideProgram &p) {
  ImageParam source(Float(32), 1);
  describe(source, {16384});
  Var x;
  Func out = updateInPlace(Float(32), {x});
  if (p.form == "nested") {
    RDom r(0, 16384);
    out(r / 4) += source(r);
    out.update().atomic().vectorize(r, p.x);
  } else {
    RDom r(0, 4);
    out(x) += source(4 * x + r);
    out.update().vectorize(x, p.x / 4).unroll(r);
  }
  describe(out.output_buffer(), {4096});
  return {out, {source}};
}

HalidePipeline defineSaxpy(const HalideProgram &p) {
  Param<float> a;
  ImageParam x(Float(32), 1);
  describe(x);
  Var i;
  Func y = updateInPlace(Float(32), {i});
  y(i) += a * x(i);
  y.update().vectorize(i, p.x, TailStrategy::GuardWithIf);
  describe(y.output_buffer());
  return {y, {a, x}};
}

/// Tiles are walked in the order of the stores.
///
///   nested        Both loops of a tile are vectors.
///   staged        The rows of a tile are loaded into registers first.
///   staged-twice  They are also transposed into other registers.
HalidePipeline defineTranspose(const HalideProgram &p, int bits) {
  ImageParam source(UInt(bits), 2);
  describe(source, {256, 256});
  Var x, y, xi, yi;
  Func rows, columns, out;
  rows(x, y) = source(x, y);
  columns(x, y) = rows(y, x);
  out(x, y) = columns(x, y);
  out.tile(x, y, xi, yi, p.x, p.y).vectorize(xi);
  p.form == "nested" ? out.vectorize(yi) : out.unroll(yi);
  if (p.form != "nested")
    rows.compute_at(out, x).vectorize(x).unroll(y);
  if (p.form == "staged-twice")
    columns.compute_at(out, x).vectorize(y).unroll(x);
  describe(out.output_buffer(), {256, 256});
  return {out, {source}};
}

} // namespace

HalidePipeline multiramp::bench::definePipeline(const HalideProgram &program) {
  const std::string &problem = program.problem;
  if (problem == "sgemm")
    return defineSgemm(program);
  if (problem == "igemm_packed")
    return defineIgemm(program);
  if (problem == "full_convolution")
    return defineConvolution(program);
  if (problem == "downsample")
    return defineDownsample(program);
  if (problem == "saxpy")
    return defineSaxpy(program);
  return defineTranspose(program,
                         std::stoi(problem.substr(problem.find('_') + 1)));
}
