// Undoes a Burrows-Wheeler transform. A stable count of the bytes links each row to that of the
// suffix one byte longer, and the text is the walk along the links from row 0 to the primary row.
// One row in every PIECE cuts that walk into pieces, which are measured side by side, ranked by
// pointer jumping and then written (Helman and JaJa, 1999; Wyllie, 1979).
//
// Whatever the bytes are, the links are a permutation, so every walk ends. The bytes are a
// transform exactly if the walk from row 0 takes in every row, and nothing is written until that is
// known.
//
// Every buffer has `tiles` tiles of links and `pieces` pieces. Barriers: in link_rows, one after
// each of the zeros, the counts and the cursors; and those of radix_deal.inc and take_place.
#include "lockstep/radix_deal.inc"

#define NO_PIECE 0xffffffffu

// `fault` is 0, or the number of the first buffer that cannot be undone, inverted.
GROUP_KERNEL void check_buffers(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* sizes,
                                u64 sizes_offset, IN_GLOBAL const u32* primary, u64 primary_offset,
                                IN_GLOBAL u32* fault, u64 fault_offset, u64 stride, u32 buffers,
                                u32 most, u64 first_group) {
  const u64 buffer = (first_group + group_index()) * WG + item_index();
  if (buffer >= buffers) return;
  const u32 row = primary[primary_offset + buffer];
  const u32 size = sizes[sizes_offset + buffer];
  if (size > most || row > size || (row == 0 && size > 0) ||
      in[in_offset + buffer * stride + row] != 0)
    global_max(fault + fault_offset, ~(u32)buffer);
}

LOCKSTEP_FUNCTION Column column_of(u32 group, u32 tiles) {
  Column column;
  column.tiles = tiles;
  column.tile = group % tiles;
  column.corner = (u64)(group - column.tile) * DIGITS;
  return column;
}

LOCKSTEP_FUNCTION u32 rows_in(Column column, u32 size) {
  return min(size + 1 - min(size + 1, column.tile * TILE), (u32)TILE);
}

GROUP_KERNEL void count_bytes(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* sizes,
                              u64 sizes_offset, IN_GLOBAL const u32* fault, u64 fault_offset,
                              IN_GLOBAL u32* table, u64 table_offset, u64 stride, u32 tiles,
                              u64 first_group) {
  GROUP_LOCAL u32 counts[DIGITS];
  const u32 buffer = (u32)(first_group + group_index()) / tiles;
  const Column column = column_of((u32)first_group + group_index(), tiles);
  const u32 count = fault[fault_offset] != 0 ? 0 : rows_in(column, sizes[sizes_offset + buffer]);
  count_tile_digits(in + in_offset + buffer * stride + column.tile * TILE, count, 0, column,
                    table + table_offset, counts);
}

// Where rows have at most 24 bits, a link also holds its byte, which saves the walk a load.
GROUP_KERNEL void link_rows(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* sizes,
                            u64 sizes_offset, IN_GLOBAL const u32* primary, u64 primary_offset,
                            IN_GLOBAL const u32* fault, u64 fault_offset,
                            IN_GLOBAL const u32* table, u64 table_offset, IN_GLOBAL u32* links,
                            u64 links_offset, u64 stride, u32 tiles, u64 first_group) {
  GROUP_LOCAL Cursors cursors;
  const u32 group = (u32)first_group + group_index();
  const u32 buffer = group / tiles;
  const Column column = column_of(group, tiles);
  const u32 count = fault[fault_offset] != 0 ? 0 : rows_in(column, sizes[sizes_offset + buffer]);
  if (count == 0) return;
  WORD bytes[ITEMS];
  load_words(in + in_offset + buffer * stride + column.tile * TILE, count, bytes);
  clear_cursors(&cursors);
  group_barrier();
  LOCKSTEP_UNROLL
  for (u32 held = 0; held < ITEMS; ++held)
    local_increment(cursor_for(digit_of(bytes[held], 0), &cursors));
  group_barrier();
  for (u32 digit = item_index(); digit < DIGITS; digit += WG)
    start_cursors(digit, first_place_of(column, digit, table + table_offset), &cursors);
  group_barrier();
  const u32 sentinel = primary[primary_offset + buffer];
  UNROLL_IF_CHEAP
  for (u32 held = 0; held < ITEMS; ++held) {
    const u32 at = first_held() + held * team_size();
    const u32 row = column.tile * TILE + at;
    const u32 byte = digit_of(bytes[held], 0);
    // The sentinel was counted as a zero, but goes before them all.
    const u32 place = take_place(byte, &cursors) + (byte == 0 && row < sentinel ? 1 : 0);
    const u32 link = row == sentinel ? 0 : place;
    if (at < count)
      links[links_offset + (u64)group * TILE + at] = LINKS_HOLD_BYTES ? link << 8 | byte : link;
  }
  end_with_early_return();
}

// Scattered, so that no period of the text can keep a walk from meeting them. Piece 0 starts at row
// 0.
LOCKSTEP_FUNCTION u32 first_row_of(u32 piece) {
  return piece * PIECE + (piece * 0x9e3779b1u >> 16) % PIECE;
}
LOCKSTEP_FUNCTION u32 row_after(u32 link) { return LINKS_HOLD_BYTES ? link >> 8 : link; }

// A piece's span is the piece that it has reached, above the bytes on the way there.
GROUP_KERNEL void measure_pieces(IN_GLOBAL const u32* sizes, u64 sizes_offset,
                                 IN_GLOBAL const u32* primary, u64 primary_offset,
                                 IN_GLOBAL const u32* fault, u64 fault_offset,
                                 IN_GLOBAL const u32* links, u64 links_offset, IN_GLOBAL u64* spans,
                                 u64 spans_offset, u32 tiles, u32 pieces, u32 all_pieces,
                                 u64 first_group) {
  const u32 number = (u32)(first_group + group_index()) * WG + item_index();
  if (number >= all_pieces) return;
  const u32 buffer = number / pieces;
  const u32 size = sizes[sizes_offset + buffer];
  const u32 sentinel = primary[primary_offset + buffer];
  links += links_offset + (u64)buffer * tiles * TILE;
  u32 row = first_row_of(number % pieces);
  u32 reached = NO_PIECE;
  u32 bytes = 0;
  if (row <= size && fault[fault_offset] == 0) {
    while (row != sentinel && reached == NO_PIECE && bytes <= size) {
      row = row_after(links[row]);
      ++bytes;
      if (row == first_row_of(row / PIECE)) reached = buffer * pieces + row / PIECE;
    }
  }
  spans[spans_offset + number] = (u64)reached << 32 | bytes;
}

// Each span grows to JUMPS of them.
GROUP_KERNEL void join_spans(IN_GLOBAL const u64* spans, u64 spans_offset, IN_GLOBAL u64* joined,
                             u64 joined_offset, u32 all_pieces, u64 first_group) {
  const u32 number = (u32)(first_group + group_index()) * WG + item_index();
  if (number >= all_pieces) return;
  u32 reached = number;
  u32 bytes = 0;
  for (u32 jump = 0; jump < JUMPS && reached != NO_PIECE; ++jump) {
    const u64 span = spans[spans_offset + reached];
    reached = (u32)(span >> 32);
    bytes += (u32)span;
  }
  joined[joined_offset + number] = (u64)reached << 32 | bytes;
}

GROUP_KERNEL void check_walks(IN_GLOBAL const u32* sizes, u64 sizes_offset,
                              IN_GLOBAL const u64* spans, u64 spans_offset, IN_GLOBAL u32* fault,
                              u64 fault_offset, u32 pieces, u32 buffers, u32 first_buffer,
                              u64 first_group) {
  const u32 buffer = (u32)(first_group + group_index()) * WG + item_index();
  if (buffer >= buffers) return;
  // After an earlier fault nothing was measured, and that is no fault of this buffer.
  const u32 bytes = (u32)spans[spans_offset + (u64)buffer * pieces];
  if (bytes != sizes[sizes_offset + buffer] && bytes > 0)
    global_max(fault + fault_offset, ~(first_buffer + buffer));
}

// A walk goes from the end of the text to its start, so a piece ends as far in as it has left to
// go.
GROUP_KERNEL void write_pieces(IN_GLOBAL const u8* in, u64 in_offset, IN_GLOBAL const u32* fault,
                               u64 fault_offset, IN_GLOBAL const u32* links, u64 links_offset,
                               IN_GLOBAL const u64* spans, u64 spans_offset, IN_GLOBAL u8* out,
                               u64 out_offset, u64 stride, u64 out_stride, u32 tiles, u32 pieces,
                               u32 all_pieces, u64 first_group) {
  const u32 number = (u32)(first_group + group_index()) * WG + item_index();
  if (number >= all_pieces || fault[fault_offset] != 0) return;
  const u32 buffer = number / pieces;
  in += in_offset + buffer * stride;
  out += out_offset + buffer * out_stride;
  links += links_offset + (u64)buffer * tiles * TILE;
  u32 row = first_row_of(number % pieces);
  // Bytes are gathered up to an aligned address, and stored as one word if there are enough.
  u64 gathered = 0;
  u32 held = 0;
  for (u32 left = (u32)spans[spans_offset + number]; left > 0;) {
    const u32 link = links[row];
    gathered = gathered << 8 | (LINKS_HOLD_BYTES ? (u8)link : in[row]);
    ++held;
    --left;
    row = row_after(link);
    const bool is_last = left == 0 || row == first_row_of(row / PIECE);
    if (!is_last && (u64)(out + left) % 8 != 0) continue;
    if (held == 8) {
      *(IN_GLOBAL u64*)(out + left) = gathered;
    } else {
      for (u32 byte = 0; byte < held; ++byte) out[left + byte] = (u8)(gathered >> 8 * byte);
    }
    held = 0;
    if (is_last) return;
  }
}
