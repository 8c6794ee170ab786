# Prints the instructions of the first loop of one block that matches `with`.
/^\.LBB/ { label = $1; sub(":", "", label); block = "" }
/^\t[a-z]/ { block = block $0 "\n" }
/^\t(j[a-z]+|b\.[a-z]+|b|[ct]bn?z)\t/ {
  if (!found && $NF == label && block ~ with) { printf "%s", block; found = 1 }
  label = ""
}
END { exit !found }
