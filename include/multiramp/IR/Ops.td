#ifndef MULTIRAMP_IR_OPS_TD
#define MULTIRAMP_IR_OPS_TD

include "multiramp/IR/Dialect.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/Vector/IR/VectorAttributes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def MR_Element : AnyTypeOf<[AnySignlessIntegerOrIndex, AnyFloat]>;
def MR_Vector : FixedVectorOfNonZeroRankOf<[MR_Element]>;
def MR_IndexVector : FixedVectorOfNonZeroRankOf<[Index]>;
def MR_Mask : FixedVectorOfNonZeroRankOf<[I1]>;
def MR_Subscript : AnyTypeOf<[Index, MR_IndexVector]>;
def MR_FastMath
    : DefaultValuedAttr<Arith_FastMathAttr, "::mlir::arith::FastMathFlags::none">;

def MR_RampOp : MR_Op<"ramp", [Pure]> {
  let summary = "An index vector that is linear in its coordinates";
  let description = [{
    The lane at coordinate `c` holds `base + Σ c[k] * strides[k]`, wrapping at
    64 bits. There is one stride for each dimension, outermost first, and each
    is a number or a value.

    ```mlir
    func.func @ramp(%b: index, %n: index) {
      // [[b, b + 1, b + 2], [b + n, b + n + 1, b + n + 2]]
      %r = mr.ramp %b [%n, 1] : vector<2x3xindex>
      return
    }
    ```
  }];
  let arguments = (ins Index:$base, Variadic<Index>:$dynamicStrides,
                       DenseI64ArrayAttr:$staticStrides);
  let results = (outs MR_IndexVector:$result);
  let assemblyFormat = [{
    $base custom<DynamicIndexList>($dynamicStrides, $staticStrides) attr-dict
    `:` type($result)
  }];
  let builders = [
    OpBuilder<(ins "::llvm::ArrayRef<int64_t>":$shape, "::mlir::Value":$base,
                   "::llvm::ArrayRef<::mlir::OpFoldResult>":$strides)>
  ];
  let extraClassDeclaration = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getStrides();
  }];
  let hasVerifier = 1;
}

def MR_AccessOpInterface : OpInterface<"AccessOpInterface"> {
  let cppNamespace = "::multiramp";
  let description = "What `mr.load`, `mr.store` and `mr.accumulate` share.";
  let methods = [
    InterfaceMethod<"The buffer.",
      "::mlir::TypedValue<::mlir::MemRefType>", "getMemref">,
    InterfaceMethod<"One scalar or index vector for each of its dimensions.",
      "::mlir::Operation::operand_range", "getSubscripts">,
    InterfaceMethod<"The active lanes, or null if all are.",
      "::mlir::TypedValue<::mlir::VectorType>", "getMask">,
    InterfaceMethod<"The type of the lanes that are moved.",
      "::mlir::VectorType", "getVectorType">
  ];
}

class MR_AccessOp<string mnemonic>
    : MR_Op<mnemonic, [AttrSizedOperandSegments, MR_AccessOpInterface]> {
  let hasVerifier = 1;
}

def MR_LoadOp : MR_AccessOp<"load"> {
  let summary = "Reads one element for each lane";
  let description = [{
    There is one subscript for each dimension of the memref: an index vector of
    the result's shape, or a scalar that all lanes share. A subscript that is no
    ramp makes a gather. The mask is optional, and has that shape too. An
    inactive lane reads nothing and gives zero.

    ```mlir
    func.func @load(%A: memref<?x?xf32>, %i: index, %j: index, %m: vector<8xi1>) {
      // A[i, j], A[i, j + 2], ..., A[i, j + 14]
      %columns = mr.ramp %j [2] : vector<8xindex>
      %v = mr.load %A[%i, %columns] mask %m
          : memref<?x?xf32>[index, vector<8xindex>], vector<8xf32>
      return
    }
    ```
  }];
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$memref,
                       Variadic<MR_Subscript>:$subscripts,
                       Optional<MR_Mask>:$mask);
  let results = (outs MR_Vector:$result);
  let assemblyFormat = [{
    $memref `[` $subscripts `]` (`mask` $mask^)? attr-dict `:`
    type($memref) `` custom<SubscriptTypes>(type($subscripts)) `,`
    custom<AccessType>(type($result), ref($mask), type($mask))
  }];
  let extraClassDeclaration = [{
    ::mlir::VectorType getVectorType() { return getResult().getType(); }
  }];
}

def MR_StoreOp : MR_AccessOp<"store"> {
  let summary = "Writes one element for each lane";
  let description = [{
    Subscripts and mask are those of `mr.load`. Lanes are written in order, so
    where active lanes share an address the last one wins.

    ```mlir
    func.func @store(%A: memref<?xf32>, %i: index, %v: vector<8xf32>) {
      // A[i] = v[0], A[i - 1] = v[1], ...
      %backward = mr.ramp %i [-1] : vector<8xindex>
      mr.store %v, %A[%backward] : memref<?xf32>[vector<8xindex>], vector<8xf32>
      return
    }
    ```
  }];
  let arguments = (ins MR_Vector:$value,
                       Arg<AnyMemRef, "", [MemWrite]>:$memref,
                       Variadic<MR_Subscript>:$subscripts,
                       Optional<MR_Mask>:$mask);
  let assemblyFormat = [{
    $value `,` $memref `[` $subscripts `]` (`mask` $mask^)? attr-dict `:`
    type($memref) `` custom<SubscriptTypes>(type($subscripts)) `,`
    custom<AccessType>(type($value), ref($mask), type($mask))
  }];
  let extraClassDeclaration = [{
    ::mlir::VectorType getVectorType() { return getValue().getType(); }
  }];
}

def MR_AccumulateOp : MR_AccessOp<"accumulate"> {
  let summary = "Combines each lane into its element";
  let description = [{
    Each active lane does `memref[subscripts] = memref[subscripts] kind value`.
    Lanes may share an address, and all of them count. An element with no active
    lane is not touched. Subscripts and mask are those of `mr.load`.

    The kinds are `add`, `mul`, `minsi`, `minui`, `maxsi`, `maxui`, `and`, `or`,
    `xor`, `minnumf`, `maxnumf`, `minimumf` and `maximumf`. Float sums and
    products go in lane order, unless the optional `fastmath` has `reassoc`.
    With `atomic`, each update of memory is atomic.

    ```mlir
    func.func @accumulate(%A: memref<?xf32>, %i: index, %v: vector<4x8xf32>,
                          %m: vector<4x8xi1>) {
      // A[i + y + x] += v[y, x]
      %r = mr.ramp %i [1, 1] : vector<4x8xindex>
      mr.accumulate <add> %v, %A[%r] fastmath<reassoc>
          : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
      mr.accumulate atomic <add> %v, %A[%r] mask %m
          : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
      return
    }
    ```
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind, MR_Vector:$value,
                       Arg<AnyMemRef, "", [MemRead, MemWrite]>:$memref,
                       Variadic<MR_Subscript>:$subscripts,
                       Optional<MR_Mask>:$mask, MR_FastMath:$fastmath,
                       UnitAttr:$atomic);
  let assemblyFormat = [{
    (`atomic` $atomic^)? $kind $value `,` $memref `[` $subscripts `]`
    (`mask` $mask^)? (`fastmath` `` $fastmath^)? attr-dict `:`
    type($memref) `` custom<SubscriptTypes>(type($subscripts)) `,`
    custom<AccessType>(type($value), ref($mask), type($mask))
  }];
  let extraClassDeclaration = [{
    ::mlir::VectorType getVectorType() { return getValue().getType(); }
  }];
}

def MR_ReduceOp : MR_Op<"reduce", [Pure, AllTypesMatch<["acc", "result"]>]> {
  let summary = "Combines the lanes along some dimensions";
  let description = [{
    Combines `value` along `dims`, which are listed in increasing order, onto
    `acc`. The result has the other dimensions, and is a scalar if there are
    none. The kinds are those of `mr.accumulate`. Float sums and products start
    from `acc` and go in lane order, unless `fastmath` has `reassoc`.

    ```mlir
    func.func @reduce(%value: vector<4x8xf32>, %row: vector<8xf32>, %one: f32) {
      // row[x] + value[0, x] + value[1, x] + value[2, x] + value[3, x]
      %columns = mr.reduce <add> %value, %row [0]
          : vector<4x8xf32> into vector<8xf32>
      %all = mr.reduce <add> %value, %one [0, 1] fastmath<reassoc>
          : vector<4x8xf32> into f32
      return
    }
    ```
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind, MR_Vector:$value,
                       AnyTypeOf<[MR_Element, MR_Vector]>:$acc,
                       DenseI64ArrayAttr:$dims, MR_FastMath:$fastmath);
  let results = (outs AnyTypeOf<[MR_Element, MR_Vector]>:$result);
  let assemblyFormat = [{
    $kind $value `,` $acc $dims (`fastmath` `` $fastmath^)? attr-dict `:`
    type($value) `into` type($result)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::vector::CombiningKind":$kind, "::mlir::Value":$value,
                   "::mlir::Value":$acc, "::llvm::ArrayRef<int64_t>":$dims,
                   "::mlir::arith::FastMathFlags":$fastmath), [{
      build($_builder, $_state, acc.getType(), kind, value, acc, dims, fastmath);
    }]>
  ];
  let hasVerifier = 1;
}

def MR_ScanOp : MR_Op<"scan", [Pure, AllTypesMatch<["value", "result"]>,
                               AllTypesMatch<["acc", "total"]>]> {
  let summary = "The running totals of the lanes along one dimension";
  let description = [{
    Each lane of the first result combines `acc` with the lanes of `value` up
    to its own along `dim`. With `exclusive`, its own is left out. The second
    result combines `acc` with all of them, as `mr.reduce` does; it has the
    other dimensions, and is a scalar if there are none. The kinds are those of
    `mr.accumulate`. Float sums and products go in lane order, unless `fastmath`
    has `reassoc`.

    ```mlir
    func.func @scan(%value: vector<4xi32>, %acc: i32) {
      // [acc + value[0], acc + value[0] + value[1], ...]
      %sums, %total = mr.scan <add> %value, %acc [0] : vector<4xi32>, i32
      // [acc, acc + value[0], ...]
      %starts, %end = mr.scan exclusive <add> %value, %acc [0] : vector<4xi32>, i32
      return
    }
    ```
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind, MR_Vector:$value,
                       AnyTypeOf<[MR_Element, MR_Vector]>:$acc, I64Attr:$dim,
                       MR_FastMath:$fastmath, UnitAttr:$exclusive);
  let results = (outs MR_Vector:$result, AnyTypeOf<[MR_Element, MR_Vector]>:$total);
  let assemblyFormat = [{
    (`exclusive` $exclusive^)? $kind $value `,` $acc ` ` `[` $dim `]`
    (`fastmath` `` $fastmath^)? attr-dict `:` type($value) `,` type($acc)
  }];
  let hasVerifier = 1;
}

def MR_LookupOp : MR_Op<"lookup", [Pure, AllTypesMatch<["indices", "result"]>,
                                   AllElementTypesMatch<["table", "result"]>]> {
  let summary = "Picks lanes of a small table by run-time indices";
  let description = [{
    Lane `k` of the result is `table[indices[k] mod n]`. The table's length `n`
    is a power of two, of at most 256 bytes in all. Both vectors have one
    dimension, and the same integer elements.

    ```mlir
    func.func @lookup(%digits: vector<16xi8>, %nibbles: vector<32xi8>) {
      %text = mr.lookup %digits[%nibbles] : vector<16xi8>, vector<32xi8>
      return
    }
    ```
  }];
  let arguments = (ins FixedVectorOfRankAndType<[1], [I8, I16, I32, I64]>:$table,
                       FixedVectorOfRankAndType<[1], [I8, I16, I32, I64]>:$indices);
  let results = (outs FixedVectorOfRankAndType<[1], [I8, I16, I32, I64]>:$result);
  let assemblyFormat = [{
    $table `[` $indices `]` attr-dict `:` type($table) `,` type($result)
  }];
  let extraClassDeclaration = [{
    static constexpr int64_t maxTableBytes = 256;
  }];
  let hasVerifier = 1;
}

def MR_DotOp : MR_Op<"dot", [Pure, AllTypesMatch<["lhs", "rhs"]>,
                             AllTypesMatch<["acc", "result"]>]> {
  let summary = "A grouped widening multiply-add";
  let description = [{
    `lhs` and `rhs` have the shape of `acc`, but are `g` times as long along
    `dim`. Their lanes are extended to the type of `acc` (by sign, unless marked
    `unsigned`) and multiplied, and each `g` neighbouring products along `dim`
    are added to one lane of `acc`. The sum wraps; nothing saturates.

    ```mlir
    func.func @dot(%lhs: vector<32xi8>, %rhs: vector<32xi8>, %acc: vector<8xi32>) {
      // acc[x] + lhs[4x] * rhs[4x] + ... + lhs[4x + 3] * rhs[4x + 3]
      %d = mr.dot unsigned %lhs, %rhs, %acc [0] : vector<32xi8> into vector<8xi32>
      return
    }
    ```
  }];
  let arguments = (ins FixedVectorOfNonZeroRankOf<[AnySignlessInteger]>:$lhs,
                       FixedVectorOfNonZeroRankOf<[AnySignlessInteger]>:$rhs,
                       FixedVectorOfNonZeroRankOf<[AnySignlessInteger]>:$acc,
                       I64Attr:$dim, UnitAttr:$lhsUnsigned,
                       UnitAttr:$rhsUnsigned);
  let results = (outs FixedVectorOfNonZeroRankOf<[AnySignlessInteger]>:$result);
  let assemblyFormat = [{
    (`unsigned` $lhsUnsigned^)? $lhs `,` (`unsigned` $rhsUnsigned^)? $rhs `,`
    $acc ` ` `[` $dim `]` attr-dict `:` type($lhs) `into` type($result)
  }];
  let extraClassDeclaration = [{
    /// The number of products in each sum.
    int64_t getGroupSize() {
      return getLhs().getType().getDimSize(getDim()) /
             getAcc().getType().getDimSize(getDim());
    }
  }];
  let hasVerifier = 1;
}

def MR_ContributionOp : MR_Op<"contribution",
                              [NoMemoryEffect, AllTypesMatch<["value", "result"]>]> {
  let summary = "Marks what one iteration adds to a reduction";
  let description = [{
    The result is the operand. When `--mr-normalize` turns a parallel loop into
    `scf.for`, it inlines the combiners. For one that is not a single `arith`
    op, this marks where the iteration ends and the combiner begins, so that
    the combiner can still be applied to partial results.

    ```mlir
    func.func @largest(%x: memref<8xi32>, %start: i32) -> i32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%best = %start) -> i32 {
        %loaded = memref.load %x[%i] : memref<8xi32>
        %next = mr.contribution %loaded : i32
        %wins = arith.cmpi sgt, %next, %best : i32
        %chosen = arith.select %wins, %next, %best : i32
        scf.yield %chosen : i32
      }
      return %r : i32
    }
    ```
  }];
  let arguments = (ins AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
}

#endif // MULTIRAMP_IR_OPS_TD
