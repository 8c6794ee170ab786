# Fails unless the instructions that match `of` write to `least` registers or more. A loop with
# fewer waits for their latency, or loads too much for its arithmetic.
$0 ~ of {
  # The result is last for x86, whose registers begin with %, and first for AArch64.
  result = $NF ~ /^%/ ? $NF : $2
  if (!(result in written)) count++
  written[result] = 1
}
END {
  printf "/%s/ writes %d registers\n", of, count
  exit !(count >= least)
}
