// RUN: ir-compile %s --entry=mixed --target=alderlake | FileCheck %s --check-prefix=VNNI
// RUN: ir-compile %s --entry=mixed --target=cascadelake | FileCheck %s --check-prefix=VNNI512
// RUN: ir-compile %s --entry=mixed --target=x86-64-v3 | FileCheck %s --check-prefix=AVX2 --implicit-check-not=vpmaddubsw
// RUN: ir-compile %s --entry=mixed --target=x86-64-v4 | FileCheck %s --check-prefix=AVX512 --implicit-check-not=vpmaddubsw
// RUN: ir-compile %s --entry=mixed --target=neoverse-v2 | FileCheck %s --check-prefix=USDOT
// RUN: ir-compile %s --entry=mixed --target=neoverse-n1 | FileCheck %s --check-prefix=SDOT --implicit-check-not=usdot
// RUN: ir-compile %s --entry=mixed --target=cortex-a53 | FileCheck %s --check-prefix=PLAIN --implicit-check-not=dot
// VNNI: vpdpbusd {{.*}}ymm
// VNNI512: vpdpbusd {{.*}}zmm
// AVX2: vpmaddwd {{.*}}ymm
// AVX512: vpmaddwd {{.*}}zmm
// USDOT: usdot v
// SDOT: sdot v
// PLAIN: ret
func.func @mixed(%a: memref<64xi8>, %b: memref<64xi8>, %c: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<64xi8>, vector<64xi8>
  %y = vector.load %b[%c0] : memref<64xi8>, vector<64xi8>
  %z = vector.load %c[%c0] : memref<16xi32>, vector<16xi32>
  %d = mr.dot %x, unsigned %y, %z [0] : vector<64xi8> into vector<16xi32>
  vector.store %d, %c[%c0] : memref<16xi32>, vector<16xi32>
  return
}

// RUN: ir-compile %s --entry=unsigned --target=neoverse-n1 | FileCheck %s --check-prefix=UDOT
// RUN: ir-compile %s --entry=unsigned --target=sierraforest | FileCheck %s --check-prefix=INT8
// RUN: ir-compile %s --entry=unsigned --target=alderlake | FileCheck %s --check-prefix=WORDS
// UDOT: udot v
// INT8: vpdpbuud
// WORDS: vpdpwssd {{.*}}ymm
func.func @unsigned(%a: memref<32xi8>, %b: memref<32xi8>, %c: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<32xi8>, vector<32xi8>
  %y = vector.load %b[%c0] : memref<32xi8>, vector<32xi8>
  %z = vector.load %c[%c0] : memref<8xi32>, vector<8xi32>
  %d = mr.dot unsigned %x, unsigned %y, %z [0] : vector<32xi8> into vector<8xi32>
  vector.store %d, %c[%c0] : memref<8xi32>, vector<8xi32>
  return
}
