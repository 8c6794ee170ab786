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

#endif // MULTIRAMP_IR_LAUNCHOPS_TD
