"""Translates Python functions to kernels that have Python's and NumPy's meaning.

    function     `jit`, and the variants of one function
    source       the syntax tree of a function, checked against its bytecode
    statements   with `expressions`, `ranges`, `liveness`, `inputs` and `results`
    library      the functions that may be called; with `operators`, `integers`,
                 `ufuncs`, `arithmetic`, `conversions` and `arrays`
    context      control flow over typed values (`values`, `kinds`, `joins`)
    graph        the program in SSA form, which `emit` gives to the Builder
    bounds       proofs that remove overflow checks and negative subscripts

The translation has a graph of its own because it learns the types of a branch or a
loop only after it has translated it, while the Builder needs them before.
"""
