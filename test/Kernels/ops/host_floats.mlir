// Float arithmetic and comparisons that the host program of a GPU computes.
// CASE: 7.5 -2.25 1e19
// CASE: -0.0 3.0 -0.5
// CASE: nan 1.5 3.9
func.func @host_floats(%a: f32, %b: f32, %large: f64)
    -> (f32, f32, f32, f32, f32, i64, i1, i1, i1, i1) {
  %sum = arith.addf %a, %b : f32
  %difference = arith.subf %a, %b : f32
  %rest = arith.remf %a, %b : f32
  %least = arith.minnumf %a, %b : f32
  %most = arith.maxnumf %a, %b : f32
  %whole = arith.fptoui %large : f64 to i64
  %ordered = arith.cmpf ord, %a, %b : f32
  %unordered = arith.cmpf uno, %a, %b : f32
  %always = arith.cmpf true, %a, %b : f32
  %never = arith.cmpf false, %a, %b : f32
  return %sum, %difference, %rest, %least, %most, %whole, %ordered, %unordered, %always, %never
      : f32, f32, f32, f32, f32, i64, i1, i1, i1, i1
}
// LAUNCH: none
