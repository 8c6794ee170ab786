// With a last cache of 4 KiB, small arrays stream.
// DEFINE: %{cpu} = x86-64-v3
// DEFINE: %{compile} = ir-compile %s --as-written --target=%{cpu}/l2=4096/l3=4096
// RUN: %{compile} --entry=scale --emit=llvm | FileCheck %s --check-prefix=SCALE
// RUN: %{compile} --entry=rows --emit=asm | FileCheck %s --check-prefix=STREAMS
// RUN: %{compile} --entry=serial --emit=asm | FileCheck %s --check-prefix=STREAMS
// RUN: %{compile} --entry=fits --emit=asm | FileCheck %s --check-prefix=NONE
// RUN: %{compile} --entry=half_lines --emit=asm | FileCheck %s --check-prefix=NONE
// RUN: %{compile} --entry=read_later --emit=asm | FileCheck %s --check-prefix=NONE
// REDEFINE: %{cpu} = neoverse-n1
// RUN: %{compile} --entry=scale --emit=llvm | not grep -E 'nontemporal|fence|mr.stream'

// The results match the interpreter's: in place, on threads, and with rows of
// which some are aligned.
// DEFINE: %{entry} = scale
// DEFINE: %{arguments} =
// DEFINE: %{matches} = %{compile} --entry=%{entry} --emit=artifact -o %t.mr \
// DEFINE:   && ir-run %t.mr --threads=3 --out-dir=%t.cpu -- %{arguments} \
// DEFINE:   && ir-run %s --entry=%{entry} --device=interp --out-dir=%t.interp -- %{arguments} \
// DEFINE:   && diff %t.cpu/arg1.npy %t.interp/arg1.npy
// RUN: mkdir -p %t.cpu %t.interp
// REDEFINE: %{cpu} = host
// REDEFINE: %{arguments} = rand:200003 rand:200003
// RUN: %{matches}
// REDEFINE: %{arguments} = rand:2003 same:0
// RUN: %{matches}
// REDEFINE: %{entry} = rows
// REDEFINE: %{arguments} = rand:35x64 rand:35x64
// RUN: %{matches}
// REDEFINE: %{arguments} = rand:35x72 rand:35x72
// RUN: %{matches}
// REDEFINE: %{arguments} = rand:35x67 rand:35x67
// RUN: %{matches}

// STREAMS-DAG: vmovntps
// STREAMS-DAG: sfence

// NONE-NOT: {{movnt|sfence}}
// NONE: vaddps
// NONE-NOT: {{movnt|sfence}}

// The stores of an iteration share one branch, on a test before the loop.
// SCALE: [[LOW:%.*]] = and i64 {{.*}}, 63
// SCALE-NEXT: [[TEST:%.*]] = icmp eq i64 [[LOW]], 0
// SCALE: phi i64
// SCALE: br i1 [[TEST]]
// SCALE-COUNT-2: store <8 x float> {{.*}} align 32, {{.*}}!nontemporal
// SCALE-COUNT-2: store <8 x float> {{.*}} align 4
// SCALE: call void @llvm.x86.sse.sfence()
// SCALE: ret void
func.func @scale(%in: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %in[%i] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %out[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}

func.func @rows(%in: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %out, %c0 : memref<?x?xf32>
  %n = memref.dim %out, %c1 : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %x = memref.load %in[%i, %j] : memref<?x?xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %out[%i, %j] : memref<?x?xf32>
  } {mr.vectorize = [2, 16]}
  return
}

func.func @serial(%in: memref<4096xf32> {llvm.noalias}, %out: memref<4096xf32> {llvm.noalias}) {
  affine.for %i = 0 to 4096 {
    %x = affine.load %in[%i] : memref<4096xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %out[%i] : memref<4096xf32>
  } {mr.vectorize = 16}
  return
}

func.func @fits(%in: memref<4096xf32> {llvm.noalias}, %out: memref<512xf32> {llvm.noalias}) {
  affine.for %i = 0 to 512 {
    %x = affine.load %in[%i] : memref<4096xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %out[%i] : memref<512xf32>
  } {mr.vectorize = 16}
  return
}

func.func @half_lines(%in: memref<4096x8xf32> {llvm.noalias}, %out: memref<4096x16xf32> {llvm.noalias}) {
  affine.for %i = 0 to 4096 {
    affine.for %j = 0 to 8 {
      %x = affine.load %in[%i, %j] : memref<4096x8xf32>
      %y = arith.addf %x, %x : f32
      affine.store %y, %out[%i, %j] : memref<4096x16xf32>
    } {mr.vectorize = 8}
  }
  return
}

// Neither a temporary streams, nor an argument that another launch reads.
func.func @read_later(%in: memref<?xf32> {llvm.noalias}, %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xf32>
  %temporary = memref.alloc(%n) : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %in[%i] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %out[%i] : memref<?xf32>
    memref.store %x, %temporary[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %out[%i] : memref<?xf32>
    %y = memref.load %temporary[%i] : memref<?xf32>
    %z = arith.mulf %x, %y : f32
    memref.store %z, %in[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
