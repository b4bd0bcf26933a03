// sort_words(words, exchange): sorts the group's WG * ITEMS unsigned words in registers. Work-item
// t ends with positions t * ITEMS onward. ITEMS is a power of two.
//
// Each work-item sorts its own words, then bitonic merges double the sorted runs (Batcher, 1968).
// Every comparison sends the larger word up, so work-items beyond WG can be imagined to hold the
// largest word and be left out. Steps inside a wave are shuffles.
//
// Barriers: in a step through `exchange`, the first orders the writes before the reads, and the
// second orders the reads before whatever is written there next.
#pragma once

// Minima, maxima and selections all queue for one unit of the processor, so some pairs find their
// maximum by arithmetic, on another: half of the 32-bit ones, and every 64-bit one. `turn` is any
// number that varies from pair to pair.
LOCKSTEP_FUNCTION void order_words(SORTED* low, SORTED* high, u32 turn) {
  const bool is_wide = sizeof(SORTED) == 8;
  if (is_wide && !USES_PTX) {
    // With min and max here, Intel's compiler for AVX-512 crashes from 16 items up.
    const SORTED first = *low;
    *low = first < *high ? first : *high;
    *high = first < *high ? *high : first;
    return;
  }
  const SORTED least = min(*low, *high);
  const u64 upper =
      is_wide ? other_word((u32)((u64)*low >> 32), (u32)((u64)*high >> 32), (u32)((u64)least >> 32))
              : 0;
  const bool adds = is_wide || turn % 4 >= 2;
  *high = adds ? (SORTED)(upper << 32 | other_word((u32)*low, (u32)*high, (u32)least))
               : max(*low, *high);
  *low = least;
}

// Odd-even merge sort. The loops have constant bounds, so that the words stay in registers.
LOCKSTEP_FUNCTION void sort_own_words(SORTED words[ITEMS]) {
  LOCKSTEP_UNROLL
  for (u32 run = 1; run < ITEMS; run *= 2) {
    LOCKSTEP_UNROLL
    for (u32 gap = ITEMS / 2; gap > 0; gap /= 2) {
      LOCKSTEP_UNROLL
      for (u32 low = 0; low < ITEMS; ++low) {
        const bool is_paired = gap <= run && ((low & gap) == 0) == (gap == run) &&
                               low / (2 * run) == (low + gap) / (2 * run);
        if (is_paired) order_words(&words[low], &words[(low + gap) % ITEMS], low / 4 + low);
      }
    }
  }
}

LOCKSTEP_FUNCTION void merge_own_words(SORTED words[ITEMS]) {
  LOCKSTEP_UNROLL
  for (u32 gap = ITEMS / 2; gap > 0; gap /= 2) {
    LOCKSTEP_UNROLL
    for (u32 low = 0; low < ITEMS; ++low) {
      if ((low & gap) == 0) order_words(&words[low], &words[low | gap], low / 4 + low);
    }
  }
}

LOCKSTEP_FUNCTION SORTED keep_word(bool is_lower, SORTED own, SORTED other) {
  if (sizeof own == 8) return (own < other) == is_lower ? own : other;
  return is_lower ? min(own, other) : max(own, other);
}

#if HAS_XOR_SHUFFLE
LOCKSTEP_FUNCTION SORTED word_across(SORTED word, u32 mask) {
  const u64 high = sizeof word == 8 ? shuffle_word_xor((u32)((u64)word >> 32), mask) : 0;
  return (SORTED)(high << 32 | shuffle_word_xor((u32)word, mask));
}
#endif

// Compares each word with one of the work-item whose index differs by `mask`: the same one, or
// with `mirror` the one as far from its end. The lower of the two has `bit` clear.
LOCKSTEP_FUNCTION void compare_across(SORTED words[ITEMS], u32 mask, u32 bit, bool mirror,
                                      IN_LOCAL SORTED* exchange) {
  const bool is_lower = (item_index() & bit) == 0;
#if HAS_XOR_SHUFFLE
  if (WG == WAVE_WIDTH || bit < WAVE_WIDTH) {
    LOCKSTEP_UNROLL
    for (u32 front = 0; front < (ITEMS + 1) / 2; ++front) {
      const u32 back = ITEMS - 1 - front;
      const SORTED for_front = word_across(words[mirror ? back : front], mask);
      const SORTED for_back = word_across(words[mirror ? front : back], mask);
      words[front] = keep_word(is_lower, words[front], for_front);
      words[back] = keep_word(is_lower, words[back], for_back);
    }
    return;
  }
#endif
  const u32 partner = item_index() ^ mask;
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held) exchange[held * WG + item_index()] = words[held];
  group_barrier();
  if (partner < WG) {
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      const SORTED other = exchange[(mirror ? ITEMS - 1 - held : held) * WG + partner];
      words[held] = keep_word(is_lower, words[held], other);
    }
  }
  group_barrier();
}

LOCKSTEP_FUNCTION void sort_words(SORTED words[ITEMS], IN_LOCAL SORTED* exchange) {
  sort_own_words(words);
#pragma unroll 1
  for (u32 run = 1; run < WG; run *= 2) {
    compare_across(words, 2 * run - 1, run, true, exchange);
#pragma unroll 1
    for (u32 gap = run / 2; gap > 0; gap /= 2) compare_across(words, gap, gap, false, exchange);
    merge_own_words(words);
  }
}
