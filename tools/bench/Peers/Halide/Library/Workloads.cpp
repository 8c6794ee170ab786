// Halide lists the dense dimension first, so subscripts are in the reverse of
// their order in the MLIR files.

#include "tools/bench/Peers/Halide/Library/Workloads.h"

using Halide::Expr;
using Halide::Func;
using Halide::RDom;
using Halide::Var;

namespace {

using Inputs = std::vector<Halide::ImageParam>;

Func stage(const std::vector<Var> &at, const Expr &value) {
  Func result;
  result(at) = value;
  return result;
}

/// The sum of `term` over its reduction domain, as a stage of its own.
Func total(const std::vector<Var> &at, const Expr &term) {
  Func result = stage(at, Halide::cast(term.type(), 0));
  result(at) += term;
  return result;
}

RDom over(const Halide::ImageParam &array, int dimension) {
  return {0, array.dim(dimension).extent()};
}

Expr square(const Expr &value) { return value * value; }

struct Algorithms {
  const Inputs &in;
  Var x = {}, y = {}, z = {}, c = {};

  Func product(bool transposesB) const {
    RDom k = over(in[0], 0);
    return stage(
        {x, y}, total({x, y}, in[0](k, y) * (transposesB ? in[1](k, x)
                                                         : in[1](x, k)))(x, y));
  }

  Func bmm() const {
    RDom k = over(in[0], 0);
    return stage({x, y, z},
                 total({x, y, z}, in[0](k, y, z) * in[1](x, k, z))(x, y, z));
  }

  Func gemv() const {
    RDom k = over(in[0], 0);
    return stage({y}, total({y}, in[0](k, y) * in[1](k))(y));
  }

  Func conv() const {
    RDom r(0, in[1].dim(1).extent(), 0, in[1].dim(2).extent(), 0,
           in[1].dim(3).extent());
    Func sum = total({c, x, y, z},
                     in[0](r.x, x + r.y, y + r.z, z) * in[1](c, r.x, r.y, r.z));
    return stage({c, x, y, z}, max(sum(c, x, y, z) + in[2](c), 0));
  }

  Func depthwise() const {
    RDom r(0, in[1].dim(1).extent(), 0, in[1].dim(2).extent());
    return stage({c, x, y}, total({c, x, y}, in[0](c, x + r.x, y + r.y) *
                                                 in[1](c, r.x, r.y))(c, x, y));
  }

  Func attention() const {
    RDom d = over(in[0], 0), key = over(in[0], 1);
    Func scores = stage(
        {x, y, z},
        total({x, y, z}, in[0](d, y, z) * in[1](d, x, z))(x, y, z) * 0.125F);
    Func greatest = stage({y, z}, Expr(-3e38F));
    greatest(y, z) = max(greatest(y, z), scores(key, y, z));
    Func powers = stage({x, y, z}, exp(scores(x, y, z) - greatest(y, z)));
    Func weights = stage({x, y, z}, powers(x, y, z) /
                                        total({y, z}, powers(key, y, z))(y, z));
    return stage({x, y, z}, total({x, y, z}, weights(key, y, z) *
                                                 in[2](x, key, z))(x, y, z));
  }

  Func layernorm() const {
    RDom k = over(in[0], 0);
    Expr count = Halide::cast<float>(in[0].dim(0).extent());
    Func mean = stage({y}, total({y}, in[0](k, y))(y) / count);
    Func scale = stage(
        {y},
        1 / sqrt(total({y}, square(in[0](k, y) - mean(y)))(y) / count + 1e-5F));
    return stage({x, y},
                 (in[0](x, y) - mean(y)) * scale(y) * in[1](x) + in[2](x));
  }

  Func chain() const {
    Func scaled = stage({x}, in[0](x) * 1.5F);
    Func rectified = stage({x}, max(stage({x}, scaled(x) + in[1](x))(x), 0));
    return stage({x}, stage({x}, sqrt(rectified(x)))(x) * in[0](x) + in[1](x));
  }

  Func blur() const {
    Func rows =
        stage({x, y}, (in[0](x, y) + in[0](x + 1, y) + in[0](x + 2, y)) / 3);
    return stage({x, y}, (rows(x, y) + rows(x, y + 1) + rows(x, y + 2)) / 3);
  }

  Func harris() const {
    auto g = [&](int dy, int dx) { return in[0](x + dx, y + dy); };
    Func gx = stage({x, y}, (g(0, 2) - g(0, 0) + (g(1, 2) - g(1, 0)) * 2 +
                             g(2, 2) - g(2, 0)) *
                                0.125F);
    Func gy = stage({x, y}, (g(2, 0) - g(0, 0) + (g(2, 1) - g(0, 1)) * 2 +
                             g(2, 2) - g(0, 2)) *
                                0.125F);
    auto window = [&](const Func &u, const Func &v) -> Expr {
      Func products = stage({x, y}, u(x, y) * v(x, y));
      Expr sum = products(x, y);
      for (int k = 1; k < 9; ++k)
        sum += products(x + (k % 3), y + (k / 3));
      return stage({x, y}, sum)(x, y);
    };
    Expr xx = window(gx, gx), yy = window(gy, gy), xy = window(gx, gy);
    return stage({x, y}, xx * yy - xy * xy - square(xx + yy) * 0.04F);
  }

  Func jacobi2d() const {
    const Halide::ImageParam &a = in[0];
    return stage({x, y}, (a(x, y) + a(x - 1, y) + a(x + 1, y) + a(x, y - 1) +
                          a(x, y + 1)) *
                             Expr(0.2));
  }

  Func heat3d() const {
    const Halide::ImageParam &a = in[0];
    Expr neighbours = a(x, y, z - 1) + a(x, y, z + 1) + a(x, y - 1, z) +
                      a(x, y + 1, z) + a(x - 1, y, z) + a(x + 1, y, z);
    return stage({x, y, z}, neighbours * Expr(0.125) + a(x, y, z) * Expr(0.25));
  }

  Func transpose() const { return stage({x, y}, in[0](y, x)); }

  Func nbody() const {
    RDom other = over(in[0], 0);
    auto d = [&](int axis) { return in[0](other, axis) - in[0](x, axis); };
    Expr distance = square(d(0)) + square(d(1)) + square(d(2)) + 0.01F;
    Expr weight = in[0](other, 3) / (distance * sqrt(distance));
    Func sum;
    sum(x) = {0.0F, 0.0F, 0.0F};
    sum(x) = {sum(x)[0] + d(0) * weight, sum(x)[1] + d(1) * weight,
              sum(x)[2] + d(2) * weight};
    return stage({x, c}, mux(c, {sum(x)[0], sum(x)[1], sum(x)[2]}));
  }

  Func kmeans() const {
    RDom d = over(in[0], 0), centre = over(in[1], 1);
    Func distances = total({c, x}, square(in[0](d, x) - in[1](d, c)));
    Func best;
    best(x) = {3e38F, 0};
    Expr isNearer = distances(centre, x) < best(x)[0];
    best(x) = {select(isNearer, distances(centre, x), best(x)[0]),
               select(isNearer, centre, best(x)[1])};
    return stage({x}, best(x)[1]);
  }
};

} // namespace

Func multiramp::bench::defineWorkload(const std::string &name,
                                      const Inputs &inputs) {
  static const std::map<std::string, Func (Algorithms::*)() const> algorithms =
      {{"attention", &Algorithms::attention},
       {"blur", &Algorithms::blur},
       {"bmm", &Algorithms::bmm},
       {"chain", &Algorithms::chain},
       {"conv", &Algorithms::conv},
       {"depthwise", &Algorithms::depthwise},
       {"gemv", &Algorithms::gemv},
       {"harris", &Algorithms::harris},
       {"heat3d", &Algorithms::heat3d},
       {"jacobi2d", &Algorithms::jacobi2d},
       {"kmeans", &Algorithms::kmeans},
       {"layernorm", &Algorithms::layernorm},
       {"nbody", &Algorithms::nbody},
       {"transpose", &Algorithms::transpose}};
  Algorithms all = {inputs};
  if (name.find("gemm") != std::string::npos)
    return all.product(name.ends_with("_bt"));
  auto found = algorithms.find(name);
  return found == algorithms.end() ? Func() : (all.*found->second)();
}
