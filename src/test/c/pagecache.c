/* Holds the clean cached data under some dirs to a budget, oldest chunk out first.
 *
 *   pagecache BUDGET_MB DIR...
 *
 * A real node's temporary data is many times its free memory. Without this a small benchmark would
 * be served from memory and no disk would matter. Files up to 256 KB are left alone. It needs
 * Linux 6.5, and ends when its standard input does.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SYS_CACHESTAT = 451, CHUNK = 8 << 20, MAX_CHUNKS = 4096, PAGES_PER_MB = 256 };

struct chunk {
  char *path;
  off_t offset;
  long pages, changed_in_round;
};

static struct chunk known[MAX_CHUNKS], found[MAX_CHUNKS];
static int known_count, found_count;
static long round_number;

static long clean_pages(int file, off_t offset) {
  uint64_t span[2] = {offset, CHUNK}, stat[5];
  if (syscall(SYS_CACHESTAT, file, span, stat, 0) != 0) {
    if (errno != ENOSYS) return 0;
    fprintf(stderr, "pagecache needs Linux 6.5 or newer\n");
    exit(1);
  }
  return stat[1] || stat[2] ? 0 : (long)stat[0];
}

static long last_change(const char *path, off_t offset, long pages) {
  for (int i = 0; i < known_count; i++) {
    if (known[i].offset == offset && known[i].pages == pages && strcmp(known[i].path, path) == 0) {
      return known[i].changed_in_round;
    }
  }
  return round_number;
}

static int visit(const char *path, const struct stat *st, int type, struct FTW *where) {
  (void)where;
  if (type != FTW_F || st->st_size <= 256 << 10 || strstr(path, "/filecache/")) return 0;
  int file = open(path, O_RDONLY);
  if (file < 0) return 0;
  for (off_t offset = 0; offset < st->st_size && found_count < MAX_CHUNKS; offset += CHUNK) {
    long pages = clean_pages(file, offset);
    if (pages > 0) {
      found[found_count++] = (struct chunk){strdup(path), offset, pages, last_change(path, offset, pages)};
    }
  }
  close(file);
  return 0;
}

static int oldest_first(const void *left, const void *right) {
  return (int)(((const struct chunk *)left)->changed_in_round - ((const struct chunk *)right)->changed_in_round);
}

int main(int argc, char **argv) {
  if (argc < 3) {
    fprintf(stderr, "usage: pagecache BUDGET_MB DIR...\n");
    return 2;
  }
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  for (; poll(&input, 1, 400) == 0; round_number++) {
    found_count = 0;
    for (int dir = 2; dir < argc; dir++) nftw(argv[dir], visit, 32, FTW_PHYS);
    for (int i = 0; i < known_count; i++) free(known[i].path);
    memcpy(known, found, sizeof known);
    known_count = found_count;

    qsort(known, known_count, sizeof *known, oldest_first);
    long excess = -atol(argv[1]) * PAGES_PER_MB;
    for (int i = 0; i < known_count; i++) excess += known[i].pages;
    for (int i = 0; i < known_count && excess > 0; excess -= known[i++].pages) {
      int file = open(known[i].path, O_RDONLY);
      if (file < 0) continue;
      posix_fadvise(file, known[i].offset, CHUNK, POSIX_FADV_DONTNEED);
      close(file);
    }
  }
  return 0;
}
