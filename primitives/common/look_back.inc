// Finds the total of all tiles before a group's own, from what their groups have published
// (Merrill and Garland, 2016). Work-items watch one earlier tile each, so a whole window
// costs one trip to memory. A tile that stays silent is added up from the input instead (after
// Smith, Levien and Owens, 2025), so no group depends on another's progress.
//
// Only a tile's own group writes its status: first its total, then its prefix. Every 32 bits of a
// value share a word with the state, and a value counts only when all its words agree.
//
// IN_PLACE, a group that is about to reread a tile first claims it, in the same words. The tile's
// own group sees that when it next publishes, and then leaves its items for a later launch to
// write.
//
// The table is followed by two counts: of the tiles that were left for later, and of the finished
// groups.
//
// With FEW_TILES, all groups start at once, and the pass is one launch. Every work-item watches a
// tile, since no prefix is known yet. The last group to finish writes the tiles that were left, and
// empties the table for the next call. The launch may overlap the end of any before it, so it waits
// for that before its first load.
//
// Barriers: the first in join_window orders the writes of the waves' spans before their reads;
// the second, and the one after group_reduce, free the scratch.
#pragma once
#include "lockstep/group.inc"
#include "lockstep/last_group.inc"
#include "lockstep/tile.inc"

// What an item adds to a total that is taken from the input, and what else that depends on.
#ifndef REREAD
#define REREAD(item) TRANSFORM(item)
#define REREAD_PARAMETER
#define REREAD_ARGUMENT
#endif

#define STATUS_WORDS (ACC_BYTES / 4)
#define STATE_EMPTY 0
#define STATE_TOTAL 1
#define STATE_PREFIX 2
// In place, the number of claims stands above the state.
#define CLAIM ((u64)1 << 34)
#ifndef IN_PLACE
#define IN_PLACE 0
#endif

// Places after the status table.
#define TILES_LEFT 0
#define FINISHED_GROUPS 1
#define COUNT_WORDS 2

#define WINDOW (FEW_TILES || WG < 64 ? WG : 64)

// A span's `stop` is NO_STOP if all its tiles gave totals, AT_PREFIX if it starts from a prefix,
// and otherwise says how many tiles back the nearest silent one is.
#define NO_STOP 0
#define AT_PREFIX 0xffffffffu

// Consecutive tiles of a window, from the last one that gave no total.
typedef struct Span {
  ACC value;
  u32 stop;
} Span;

typedef struct WindowScratch {
  VECTOR_ALIGNED ACC values[MAX_WAVES];
  VECTOR_ALIGNED u32 stops[MAX_WAVES];
} WindowScratch;

LOCKSTEP_FUNCTION u64 tiles_in(u64 n) { return (n + TILE - 1) / TILE; }

GROUP_KERNEL void clear_status(IN_GLOBAL u64* status, u64 status_offset, u64 words) {
  allow_next_launch();
  for (u64 word = (u64)group_index() * WG + item_index(); word < words;
       word += (u64)group_count() * WG) {
    status[status_offset + word] = STATE_EMPTY;
  }
}

// A pass with FEW_TILES begins with this. A kept table may have left the cache, and returns with
// the items.
LOCKSTEP_FUNCTION void begin_few_tiles(IN_GLOBAL u64* status, u64 tiles) {
  await_previous_launch();
  allow_next_launch();
  if (group_index() == 0)
    group_prefetch((IN_GLOBAL const u8*)status,
                   (u32)((tiles * STATUS_WORDS + COUNT_WORDS) * sizeof(u64)));
}

// Counts the group as done with the table. A lone tile's was never emptied, and counts no group as
// the last. The window must be free, and then holds the answer for is_last_to_leave.
LOCKSTEP_FUNCTION void leave_table(IN_GLOBAL u64* status, u64 tiles,
                                   IN_LOCAL WindowScratch* window) {
  if (!FEW_TILES || tiles == 1) return;
  count_as_finished((IN_GLOBAL u32*)(status + tiles * STATUS_WORDS + FINISHED_GROUPS), (u32)tiles,
                    window->stops);
}

LOCKSTEP_FUNCTION bool is_last_to_leave(u64 tiles, IN_LOCAL const WindowScratch* window) {
  return FEW_TILES && was_last(window->stops) && tiles > 1;
}

// The last group does this, for a table with `more` words after its counts.
LOCKSTEP_FUNCTION void empty_table(IN_GLOBAL u64* status, u64 tiles, u64 more) {
  for (u64 word = item_index(); word < tiles * STATUS_WORDS + COUNT_WORDS + more; word += WG)
    store_word(status + word, STATE_EMPTY);
}

// Keeps memory busy while the group looks back, by asking for the tile `distance` further on.
LOCKSTEP_FUNCTION void prefetch_tile(IN_GLOBAL const T* in, u64 tile, u32 distance, u64 n) {
  const u64 ahead = tile + distance;
  if (distance > 0 && ahead * TILE < n) {
    group_prefetch((IN_GLOBAL const u8*)(in + ahead * TILE), items_in_tile(ahead, n) * T_BYTES);
  }
}

// In place, returns the OR of the status words that it replaced. Otherwise returns 0.
LOCKSTEP_FUNCTION u64 publish(IN_GLOBAL u64* status, u64 tile, u32 state, ACC value) {
  u64 before = 0;
  for (u32 word = 0; word < STATUS_WORDS; ++word) {
    const u64 bits = (u64)state << 32 | (u32)(ACC_TO_BITS(value) >> (32 * word));
    if (IN_PLACE) {
      before |= exchange_word(status + tile * STATUS_WORDS + word, bits);
    } else {
      store_word(status + tile * STATUS_WORDS + word, bits);
    }
  }
  return before;
}

LOCKSTEP_FUNCTION u64 poll_word(IN_GLOBAL u64* word, bool is_last_poll) {
  return IN_PLACE && is_last_poll ? global_add64(word, CLAIM) : load_word(word);
}

LOCKSTEP_FUNCTION u32 state_in(u64 word) {
  return IN_PLACE ? (u32)(word >> 32) % 4 : (u32)(word >> 32);
}

// The span of the one tile that is `back` tiles before `end`. Before tile 0 stands `init`.
LOCKSTEP_FUNCTION Span watch_tile(IN_GLOBAL u64* status, u64 end, u32 back, ACC init,
                                  u32 patience) {
  Span span;
  span.value = back > end ? init : IDENTITY;
  span.stop = back > end ? AT_PREFIX : back;
  for (u32 polls = 1; polls <= patience && span.stop == back; ++polls) {
    IN_GLOBAL u64* words = status + (end - back) * STATUS_WORDS;
    const u64 low = poll_word(words, polls == patience);
    const u64 high = STATUS_WORDS == 2 ? poll_word(words + 1, polls == patience) : low;
    const u32 state = state_in(low);
    if ((state == STATE_TOTAL || state == STATE_PREFIX) && state == state_in(high)) {
      span.value = ACC_FROM_BITS(high << 32 | (u32)low);
      span.stop = state == STATE_PREFIX ? AT_PREFIX : NO_STOP;
    }
  }
  return span;
}

LOCKSTEP_FUNCTION Span join_spans(Span earlier, ACC later_value, u32 later_stop) {
  Span joined;
  joined.value = later_stop == NO_STOP ? OP(earlier.value, later_value) : later_value;
  joined.stop = later_stop == NO_STOP ? earlier.stop : later_stop;
  return joined;
}

// Joins the work-items' spans, in their order, and gives the result to all.
LOCKSTEP_FUNCTION Span join_window(Span span, IN_LOCAL WindowScratch* window,
                                   IN_LOCAL GroupScratch* scratch) {
  UNROLL_IF_CHEAP
  for (u32 delta = 1; delta < WAVE_SPAN; delta *= 2) {
    const ACC later_value = shuffle_down(span.value, delta, scratch);
    const u32 later_stop = shuffle_word_down(span.stop, delta, scratch->lanes);
    if (takes_lane_above(delta)) span = join_spans(span, later_value, later_stop);
  }
  if (lane_index() == 0) {
    window->values[wave_index()] = span.value;
    window->stops[wave_index()] = span.stop;
  }
  group_barrier();
  span.value = window->values[0];
  span.stop = window->stops[0];
  for (u32 wave = 1; wave < wave_count(); ++wave) {
    span = join_spans(span, window->values[wave], window->stops[wave]);
  }
  group_barrier();
  return span;
}

// The span of the WINDOW tiles before `end`, in every work-item.
LOCKSTEP_FUNCTION Span watch_window(IN_GLOBAL u64* status, u64 end, ACC init, u32 patience,
                                    IN_LOCAL WindowScratch* window,
                                    IN_LOCAL GroupScratch* scratch) {
  Span own;
  own.value = IDENTITY;
  own.stop = NO_STOP;
  if (item_index() < WINDOW) own = watch_tile(status, end, WINDOW - item_index(), init, patience);
  return join_window(own, window, scratch);
}

// The total of a tile's items from `begin` up to `end`. It is rare, so it saves registers, not
// time.
LOCKSTEP_FUNCTION ACC total_from_input(IN_GLOBAL const T* in, REREAD_PARAMETER u32 begin, u32 end,
                                       IN_LOCAL GroupScratch* scratch) {
  ACC total = IDENTITY;
#pragma unroll 1
  for (u32 at = max(item_index() * ITEMS, begin); at < min((item_index() + 1) * ITEMS, end); ++at)
    total = OP(total, REREAD(in[at]));
  total = group_reduce(total, scratch);
  group_barrier();
  return total;
}

// The first `head` places of `in` hold no items.
LOCKSTEP_FUNCTION ACC look_back(IN_GLOBAL const T* in, REREAD_PARAMETER u32 head,
                                IN_GLOBAL u64* status, u64 tile, ACC init,
                                IN_LOCAL WindowScratch* window, IN_LOCAL GroupScratch* scratch) {
  ACC carry = IDENTITY;  // of the tiles from `end` up to ours
  u64 end = tile;
  u32 patience = PATIENCE;
  for (;;) {
    const Span span = watch_window(status, end, init, patience, window, scratch);
    carry = OP(span.value, carry);
    if (span.stop == AT_PREFIX) return carry;

    // With no silent tile this adds nothing, which keeps its barriers out of a branch.
    const bool is_silent = span.stop != NO_STOP;
    end -= is_silent ? span.stop : WINDOW;
    carry = OP(total_from_input(in + end * TILE, REREAD_ARGUMENT end == 0 ? head : 0,
                                is_silent ? TILE : 0, scratch),
               carry);
    if (is_silent) patience = 1;
  }
}
