#ifndef MULTIRAMP_IR_LAUNCHOPS_TD
#define MULTIRAMP_IR_LAUNCHOPS_TD

include "multiramp/IR/Dialect.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

//===----------------------------------------------------------------------===//
// Host code
//===----------------------------------------------------------------------===//

def MR_CheckOp : MR_Op<"check"> {
  let summary = "Refuses the call unless a condition holds";
  let description = [{
    Each `{}` in the message stands for the next of up to four values, and `{{`
    for a brace.

    ```mlir
    func.func @check(%size: index, %needed: index) {
      %fits = arith.cmpi sge, %size, %needed : index
      mr.check %fits, "size {} is less than {}"(%size, %needed)
      return
    }
    ```
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$values);
  let assemblyFormat = "$condition `,` $message `(` $values `)` attr-dict";
  let extraClassDeclaration = [{
    static constexpr unsigned maxValues = 4;
  }];
  let hasVerifier = 1;
}

def MR_LaunchOp
    : MR_Op<"launch", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a function over a range of tasks, on any CPU threads";
  let description = [{
    Calls `body(captures..., first, end)` for disjoint ranges `[first, end)`
    that cover `[0, tiles)`, and waits for all of them. The result does not
    depend on the split. Despite its name, `tiles` counts tasks; `work`
    estimates the cycles that all take together.

    ```mlir
    func.func private @body(%x: memref<?xf32>, %first: index, %end: index) {
      return
    }

    func.func @launch(%x: memref<?xf32>, %n: index, %cycles: index) {
      mr.launch @body(%x : memref<?xf32>) tiles(%n) work(%cycles)
      return
    }
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$body, Index:$tiles, Index:$work,
                       Variadic<AnyType>:$captures);
  let assemblyFormat = [{
    $body `(` ($captures^ `:` type($captures))? `)` `tiles` `(` $tiles `)`
    `work` `(` $work `)` attr-dict
  }];
}

def MR_MaxGroupsOp : MR_Op<"max_groups", [Pure]> {
  let summary = "The most groups that the device takes on each grid axis";
  let description = [{
    Host code asks this of the device that runs it, so one artifact fits its
    grids to any device.

    ```mlir
    func.func @max_groups() {
      %x, %y, %z = mr.max_groups
      return
    }
    ```
  }];
  let results = (outs Index:$x, Index:$y, Index:$z);
  let assemblyFormat = "attr-dict";
}

def MR_IsAlignedOp : MR_Op<"is_aligned", [Pure]> {
  let summary = "Whether every row of a buffer starts at an aligned address";
  let description = [{
    True if the address of the first element is a multiple of the given number
    of bytes, a power of two, and so is each stride, in bytes, that the type
    does not fix at one element. A kernel states the same of an argument with
    the attribute `mr.alignment`.

    ```mlir
    func.func @is_aligned(%A: memref<?x?xf32>) {
      %wide = mr.is_aligned %A, 16 : memref<?x?xf32>
      return
    }
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$memref,
                       ConfinedAttr<I64Attr, [IntPositivePowerOf2]>:$bytes);
  let results = (outs I1:$result);
  let assemblyFormat = "$memref `,` $bytes attr-dict `:` type($memref)";
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def MR_SubgroupBarrierOp : MR_Op<"subgroup_barrier"> {
  let summary = "Waits for the sub-group, and makes its writes visible to it";
  let description = [{
    Every work-item of the sub-group must reach it. It orders local and global
    memory.

    ```mlir
    gpu.module @kernels {
      gpu.func @subgroup_barrier() kernel {
        mr.subgroup_barrier
        gpu.return
      }
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

def MR_SubgroupItemsOp : MR_Op<"subgroup_items", [Pure]> {
  let summary = "The number of work-items in this sub-group";
  let description = [{
    It is `gpu.subgroup_size`, except in a last sub-group that is partial.

    ```mlir
    gpu.module @kernels {
      gpu.func @subgroup_items() kernel {
        %n = mr.subgroup_items : index
        gpu.return
      }
    }
    ```
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

class MR_IsElement<string value>
    : TypesMatchWith<"'" # value # "' is an element of the memref", "memref", value,
                     "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">;

def MR_CompareAndSwapOp : MR_Op<"compare_and_swap", [
    MR_IsElement<"expected">, MR_IsElement<"desired">, MR_IsElement<"result">]> {
  let summary = "Atomically replaces an element if it has the expected bits";
  let description = [{
    Gives the element as it was before. It is an `i32`, `i64`, `f32` or `f64`,
    and floats are compared by their bits.

    ```mlir
    func.func @swap(%A: memref<?xi32>, %i: index, %expected: i32, %desired: i32) {
      %old = mr.compare_and_swap %A[%i], %expected, %desired : memref<?xi32>
      return
    }
    ```
  }];
  let arguments = (ins
      Arg<MemRefOf<[I32, I64, F32, F64]>, "", [MemRead, MemWrite]>:$memref,
      Variadic<Index>:$indices, AnyType:$expected, AnyType:$desired);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $memref `[` $indices `]` `,` $expected `,` $desired attr-dict `:`
    type($memref)
  }];
  let hasVerifier = 1;
}

def MR_Fragment : FixedVectorOfRankAndType<[1], [I8, I32, F16, BF16, F32]>;

def MR_ContractOp : MR_Op<"contract", [AllTypesMatch<["acc", "result"]>,
                                       AllElementTypesMatch<["lhs", "rhs"]>]> {
  let summary = "A matrix product on the matrix unit of a sub-group";
  let description = [{
    With `shape = [M, N, K]`, the sub-group computes
    `acc[m, n] + Σ lhs[m, k] * rhs[n, k]`. Every work-item of the sub-group must
    reach it, and holds a fragment of each matrix. Products of `f16` or `bf16`
    are summed in `f32`, in an unspecified order. Those of `i8` are summed in
    `i32` and wrap.

    A layout is a ramp: pairs of a count and a stride, outermost first, for the
    digits of the lane number and then of the position in the fragment. It gives
    a row-major position in the matrix. A target accepts only the shapes and
    layouts of its own units.

    ```mlir
    gpu.module @kernels {
      gpu.func @contract() kernel {
        %a = arith.constant dense<1.0> : vector<8xf16>
        %b = arith.constant dense<1.0> : vector<4xf16>
        %c = arith.constant dense<0.0> : vector<4xf32>
        %d = mr.contract [16, 8, 16] %a [8, 16, 4, 2, 2, 8, 2, 128, 2, 1],
            %b [8, 16, 4, 2, 2, 8, 2, 1], %c [8, 8, 4, 2, 2, 64, 2, 1]
            : vector<8xf16>, vector<4xf16> into vector<4xf32>
        gpu.return
      }
    }
    ```
  }];
  let arguments = (ins MR_Fragment:$lhs, MR_Fragment:$rhs, MR_Fragment:$acc,
                       DenseI64ArrayAttr:$shape, DenseI64ArrayAttr:$lhsLayout,
                       DenseI64ArrayAttr:$rhsLayout, DenseI64ArrayAttr:$accLayout,
                       UnitAttr:$lhsUnsigned, UnitAttr:$rhsUnsigned);
  let results = (outs MR_Fragment:$result);
  let assemblyFormat = [{
    $shape (`unsigned` $lhsUnsigned^)? $lhs ` ` $lhsLayout `,`
    (`unsigned` $rhsUnsigned^)? $rhs ` ` $rhsLayout `,` $acc ` ` $accLayout
    attr-dict `:` type($lhs) `,` type($rhs) `into` type($result)
  }];
  let hasVerifier = 1;
}

def MR_LoadFragmentsOp : MR_Op<"load_fragments"> {
  let summary = "Deals out small matrices in local memory to a sub-group";
  let description = [{
    Loads one matrix for each 4 bytes of the result: 1, 2 or 4 of them. A matrix
    has 8 rows of 16 bytes, and lane `8j + r` gives the index of row `r` of
    matrix `j`, which is aligned to 16 bytes. From each matrix, lane `l` gets
    the 4 bytes at `4 * (l mod 4)` in row `l / 4`. With `transposed`, each
    matrix of 8x8 16-bit elements is transposed first. All 32 work-items of the
    sub-group must reach it.

    ```mlir
    gpu.module @kernels {
      gpu.func @load_fragments(%row: index)
          workgroup(%tile: memref<256xf16, #gpu.address_space<workgroup>>) kernel {
        %a = mr.load_fragments transposed %tile[%row]
            : memref<256xf16, #gpu.address_space<workgroup>>, vector<8xf16>
        gpu.return
      }
    }
    ```
  }];
  // Not only a read: it must not move or die without the other work-items.
  let arguments = (ins
      Arg<MemRefRankOf<[I8, F16, BF16], [1]>, "", [MemRead, MemWrite]>:$memref,
      Index:$index, UnitAttr:$transposed);
  let results = (outs MR_Fragment:$result);
  let assemblyFormat = [{
    (`transposed` $transposed^)? $memref `[` $index `]` attr-dict `:`
    type($memref) `,` type($result)
  }];
  let hasVerifier = 1;
}

def MR_AsyncCopyOp : MR_Op<"async_copy", [AllElementTypesMatch<["source", "target"]>]> {
  let summary = "Starts a copy from a buffer to local memory";
  let description = [{
    Copies `count` elements, of 4, 8 or 16 bytes in all, along the last
    dimension of `source`. Both memrefs have a stride of 1 there. Until the
    work-item's next `mr.async_wait`, nothing may touch the elements of `target`
    or write those of `source`.

    ```mlir
    gpu.module @kernels {
      gpu.func @async_copy(%A: memref<?x?xf32>, %i: index, %j: index)
          workgroup(%tile: memref<256xf32, #gpu.address_space<workgroup>>) kernel {
        mr.async_copy 4, %A[%i, %j], %tile[%j]
            : memref<?x?xf32>, memref<256xf32, #gpu.address_space<workgroup>>
        mr.async_wait
        gpu.return
      }
    }
    ```
  }];
  let arguments = (ins ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<16>]>:$count,
                       Arg<AnyStridedMemRef, "", [MemRead]>:$source,
                       Variadic<Index>:$indices,
                       Arg<MemRefRankOf<[AnyType], [1]>, "", [MemWrite]>:$target,
                       Index:$index);
  let assemblyFormat = [{
    $count `,` $source `[` $indices `]` `,` $target `[` $index `]` attr-dict `:`
    type($source) `,` type($target)
  }];
  let hasVerifier = 1;
}

def MR_AsyncWaitOp : MR_Op<"async_wait"> {
  let summary = "Waits for the copies that this work-item has started";
  let description = [{
    Other work-items see their results only after a barrier.

    ```mlir
    gpu.module @kernels {
      gpu.func @async_wait() kernel {
        mr.async_wait
        gpu.barrier
        gpu.return
      }
    }
    ```
  }];
  let assemblyFormat = "attr-dict";
}

#endif // MULTIRAMP_IR_LAUNCHOPS_TD
