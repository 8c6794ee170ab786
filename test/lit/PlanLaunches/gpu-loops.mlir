// Which serial loops become grids.

// DEFINE: %{plan} = ir-opt --mr-simplify --mr-plan-launches=gpu -o /dev/null
// DEFINE: %{check} = FileCheck %s --implicit-check-not='launch runs' --implicit-check-not='one work-item'

// RUN: %{plan} %kernels/launches/plain_loops.mlir 2>&1 | %{check} --check-prefix=PLAIN
// PLAIN: :10:3: remark: launch runs as a grid, with induction variable 1 on x
// PLAIN: :24:5: remark: launch runs as a grid, with induction variable 0 on x

// A sum goes to a grid only if it may change its order.
// RUN: %{plan} %kernels/dot.mlir 2>&1 | %{check} --check-prefix=REDUCES
// RUN: %{plan} %kernels/sum_in_order.mlir 2>&1 | %{check} --check-prefix=SERIAL
// RUN: %{plan} %kernels/first_argmax.mlir 2>&1 | %{check} --check-prefix=SERIAL
// REDUCES: remark: launch runs as a grid that reduces

// Iterations that meet, in ways that no order of theirs leaves alone.
// RUN: %{plan} %kernels/prefix_sum.mlir 2>&1 | %{check} --check-prefix=SERIAL
// RUN: %{plan} %kernels/shift_left.mlir 2>&1 | %{check} --check-prefix=SERIAL
// RUN: %{plan} %kernels/indirect_store.mlir 2>&1 | %{check} --check-prefix=SERIAL
// SERIAL: remark: runs as one work-item

// The independent inner loop moves out of the sum. Integer bins are atomic.
// RUN: %{plan} %kernels/column_sums.mlir 2>&1 | %{check} --check-prefix=GRID
// RUN: %{plan} %kernels/histogram.mlir 2>&1 | %{check} --check-prefix=GRID
// GRID: remark: launch runs as a grid,

// Each row needs the one before, so the host launches them in turn.
// RUN: %{plan} %kernels/skewed_rows.mlir 2>&1 | %{check} --check-prefix=ROWS
// ROWS: :9:3: remark: serialized: the loop runs on the host
// ROWS: :11:5: remark: launch runs as a grid,

// A test of the addresses chooses between a grid and a silent fallback.
// RUN: %{plan} %kernels/arguments_may_overlap.mlir 2>&1 | %{check} --check-prefix=TESTED
// TESTED: remark: launch runs as a grid,

// The third reduction takes in no inner loop, since its rows do not start from 0.
// RUN: %{plan} %kernels/launches/nested_sums.mlir 2>&1 | %{check} --check-prefix=NESTED
// NESTED-COUNT-2: remark: launch runs as a grid that reduces, with induction variable 1 on x
// NESTED: remark: launch runs as a grid that reduces, with induction variable 0 on x
