/* What the C program of EmulatedTest.cpp is built on. Arguments come from the
   standard input, and what the kernels leave goes to the standard output. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The bytes end where a page without access begins. */
static void *place(size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t room = (bytes + page - 1) / page * page;
  char *memory = mmap(NULL, room + page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + room, page, PROT_NONE) != 0)
    abort();
  return memory + room - bytes;
}

static void *take(size_t bytes) {
  void *data = place(bytes);
  if (fread(data, 1, bytes, stdin) != bytes)
    abort();
  return data;
}

static void give(const void *data, size_t bytes) {
  if (fwrite(data, 1, bytes, stdout) != bytes || fflush(stdout) != 0)
    abort();
}
