# Replaces the requests of a kernel, in the order of its text, with the schedules
# in `as`, which are separated by semicolons. The scheduler then has no say.
BEGIN { count = split(as, schedules, ";") }
match($0, /mr\.vectorize = (\[[^]]*\]|[0-9]+)/) {
  $0 = substr($0, 1, RSTART - 1) "mr.schedule = " schedules[++used] substr($0, RSTART + RLENGTH)
}
{ print }
END { exit used != count }
