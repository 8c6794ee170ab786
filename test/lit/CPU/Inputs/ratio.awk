# Fails unless some lines match `per`, and for each of them `most` or fewer match `of`.
$0 ~ of { count++ }
$0 ~ per { units++ }
END {
  printf "%d of /%s/ for %d of /%s/\n", count, of, units, per
  exit !(units > 0 && count <= most * units)
}
