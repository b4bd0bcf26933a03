// The program around a reference or generator in C or C++. It follows the user's source, and is
// both languages. LOCKSTEP_CALL is the call, whose arguments come from the command line: the path
// of a file for each buffer, and the bits of each number.
#undef main
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void lockstep_print_backtrace(int number) {
  void* frames[64];
  backtrace_symbols_fd(frames, backtrace(frames, 64), 2);
  signal(number, SIG_DFL);
  raise(number);
}

// The items end where a page that cannot be touched begins, so an overrun is a crash.
static void* lockstep_map(const char* path, size_t bytes) {
  struct stat status;
  const int file = open(path, O_RDWR);
  if (file < 0 || fstat(file, &status) != 0) abort();
  const size_t size = (size_t)status.st_size;
  char* pages = (char*)mmap(0, size + (1 << 16), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (pages == MAP_FAILED || mprotect(pages + size, 1 << 16, PROT_NONE) != 0) abort();
  return pages + size - bytes;
}

#ifdef __cplusplus
#include <type_traits>

// It becomes whichever pointer the function takes, unless that is to other numbers.
template <class Item>
struct LockstepBuffer {
  void* items;

  template <class T>
  operator T*() const {
    using Taken = typename std::conditional<std::is_arithmetic<T>::value, T, Item>::type;
    static_assert(sizeof(Taken) == sizeof(Item) &&
                      std::is_floating_point<Taken>::value == std::is_floating_point<Item>::value,
                  "the function takes a buffer as another type than the contract gives it");
    return static_cast<T*>(items);
  }
};
#define LOCKSTEP_POINTER(type, items) (LockstepBuffer<type>{items})
#else
#define LOCKSTEP_POINTER(type, items) (items)
#endif

// Written byte by byte, so that it may be read as any type.
static void* lockstep_bits(const char* digits) {
  const unsigned long long bits = strtoull(digits, 0, 10);
  unsigned char* bytes = (unsigned char*)malloc(sizeof bits);
  for (size_t at = 0; at < sizeof bits; ++at) bytes[at] = (unsigned char)(bits >> 8 * at);
  return bytes;
}

// Each argument takes two words of the command line.
#define LOCKSTEP_BUFFER(type, at) \
  LOCKSTEP_POINTER(               \
      type, lockstep_map(lockstep_words[2 * at + 1], strtoull(lockstep_words[2 * at + 2], 0, 10)))
#define LOCKSTEP_NUMBER(type, at) (*(type*)lockstep_bits(lockstep_words[2 * at + 2]))

int main(int lockstep_count, char** lockstep_words) {
  const int lockstep_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGUSR1};
  for (int at = 0; at < 6; ++at) signal(lockstep_signals[at], lockstep_print_backtrace);
  LOCKSTEP_CALL;
  // Not 0, so that a function that calls exit(0) is not taken to have returned.
  return 42;
}
