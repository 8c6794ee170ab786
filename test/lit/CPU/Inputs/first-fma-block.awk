# Prints the first basic block of an assembly file that has a fused multiply-add.
/^\.LBB/ { block = ""; hasFma = 0 }
{ block = block $0 "\n" }
/vfmadd|fmla/ { hasFma = 1 }
hasFma && !isDone && /^\t(j[a-z]+|b\.[a-z]+|b)\t/ { printf "%s", block; isDone = 1 }
