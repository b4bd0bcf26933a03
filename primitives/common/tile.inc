// Moves a tile of WG * ITEMS items between global memory and registers. A tile is ROWS rows of WG
// vectors of VECTOR items, and each work-item holds one vector of every row, so that a wave's
// accesses are contiguous. Short or unaligned tiles take the same layout one item at a time.
// There are no barriers.
#pragma once

#define ROWS (ITEMS / VECTOR)
#define TILE (WG * ITEMS)

typedef union InVector {
  IN_WORDS words;
  T items[VECTOR];
} InVector;

typedef union OutVector {
  OUT_WORDS words;
  ACC items[VECTOR];
} OutVector;

LOCKSTEP_FUNCTION u32 items_in_tile(u64 tile, u64 n) {
  return n - tile * TILE < TILE ? (u32)(n - tile * TILE) : TILE;
}

// How far a work-item's item number `held` stands after its first.
LOCKSTEP_FUNCTION i32 distance_of(u32 held) { return held / VECTOR * WG * VECTOR + held % VECTOR; }

// Of a whole, aligned tile.
LOCKSTEP_FUNCTION InVector load_vector(IN_GLOBAL const T* in, u32 row) {
  IN_GLOBAL const IN_WORDS* column = (IN_GLOBAL const IN_WORDS*)in + item_index();
  InVector vector;
#if VECTOR * T_BYTES == 16
  vector.words = load_once(column + row * WG);
#else
  vector.words = column[row * WG];
#endif
  return vector;
}

// Whether a work-item's item lies behind a tile's first `head` places, which are all in its first
// row.
LOCKSTEP_FUNCTION bool is_behind_head(u32 held, u32 head) {
  return held >= VECTOR || item_index() * VECTOR + held >= head;
}

// Converts and transforms the items from `head` up to `count`, and pads with the identity.
LOCKSTEP_FUNCTION void load_part(IN_GLOBAL const T* in, u32 head, u32 count, ACC items[ITEMS]) {
  if (head == 0 && count == TILE && (u64)in % sizeof(IN_WORDS) == 0) {
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < ROWS; ++row) {
      const InVector vector = load_vector(in, row);
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) items[row * VECTOR + i] = TRANSFORM(vector.items[i]);
    }
  } else {
    const i32 left = (i32)count - (i32)(item_index() * VECTOR);
    in += item_index() * VECTOR;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      items[held] = distance_of(held) < left && is_behind_head(held, head)
                        ? TRANSFORM(in[distance_of(held)])
                        : IDENTITY;
    }
  }
}

LOCKSTEP_FUNCTION void store_part(IN_GLOBAL ACC* out, u32 head, u32 count, const ACC items[ITEMS]) {
  if (head == 0 && count == TILE && (u64)out % sizeof(OUT_WORDS) == 0) {
    IN_GLOBAL OUT_WORDS* column = (IN_GLOBAL OUT_WORDS*)out + item_index();
    LOCKSTEP_UNROLL
    for (u32 row = 0; row < ROWS; ++row) {
      OutVector vector;
      LOCKSTEP_UNROLL
      for (u32 i = 0; i < VECTOR; ++i) vector.items[i] = items[row * VECTOR + i];
#if VECTOR * ACC_BYTES == 16
      store_once(column + row * WG, vector.words);
#else
      column[row * WG] = vector.words;
#endif
    }
  } else {
    const i32 left = (i32)count - (i32)(item_index() * VECTOR);
    out += item_index() * VECTOR;
    LOCKSTEP_UNROLL
    for (u32 held = 0; held < ITEMS; ++held) {
      if (distance_of(held) < left && is_behind_head(held, head))
        out[distance_of(held)] = items[held];
    }
  }
}

LOCKSTEP_FUNCTION void load_tile(IN_GLOBAL const T* in, u32 count, ACC items[ITEMS]) {
  load_part(in, 0, count, items);
}
LOCKSTEP_FUNCTION void store_tile(IN_GLOBAL ACC* out, u32 count, const ACC items[ITEMS]) {
  store_part(out, 0, count, items);
}
