// What a simulated kernel may ask of the scheduler. Both sides compile this file, so it includes
// nothing.
#pragma once

struct LockstepSite {
  const char* file;
  int line;
};

struct LockstepPlace {
  unsigned item[3];
  unsigned group[3];
  unsigned group_size[3];
  unsigned groups[3];
  unsigned lane;
};

/// What each lane gave to a wave operation. Lanes that do not exist hold poison.
struct LockstepExchange {
  unsigned long long values[64];
  unsigned lanes;
};

enum LockstepAccess : unsigned {
  lockstep_read = 0,
  lockstep_write = 1,
  lockstep_atomic = 2,
  lockstep_volatile = 4,
};

struct LockstepCalls {
  const LockstepPlace* (*place)();
  /// Returns how many work-items voted.
  unsigned (*barrier)(LockstepSite site, bool vote);
  const LockstepExchange* (*exchange)(LockstepSite site, unsigned long long value,
                                      bool orders_memory);
  /// Called before each access. `code` is an address just after the call, for finding its line.
  void (*access)(const volatile void* address, unsigned long size, unsigned kind, void* code);
  /// An atomic changed the word, so whoever waits on it may go on.
  void (*changed)(const volatile void* address);
  void (*fault)(LockstepSite site, const char* what, long long number);
  float (*half_to_float)(unsigned short bits);
  unsigned short (*float_to_half)(float value);
};
