// RUN: ir-compile %s --target=x86-64-v3 --emit=llvm | FileCheck %s --check-prefix=LOADS --implicit-check-not='call {{.*}}masked.gather'
// RUN: ir-compile %s --target=neoverse-n1 --emit=llvm | FileCheck %s --check-prefix=LOADS --implicit-check-not='call {{.*}}masked.gather'
// RUN: ir-compile %s --target=icelake-server --emit=asm | FileCheck %s --check-prefix=NATIVE

// LOADS: @llvm.cttz
// NATIVE: vgather
func.func @guarded_lookup(%keys: memref<64xi32> {llvm.noalias}, %table: memref<?xf32> {llvm.noalias},
                          %out: memref<64xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %table, %c0 : memref<?xf32>
  affine.for %i = 0 to 64 {
    %key = affine.load %keys[%i] : memref<64xi32>
    %at = arith.index_cast %key : i32 to index
    %exists = arith.cmpi ult, %at, %size : index
    scf.if %exists {
      %value = memref.load %table[%at] : memref<?xf32>
      affine.store %value, %out[%i] : memref<64xf32>
    }
  } {mr.vectorize = 8}
  return
}
