# Each algorithm, once, for both languages.
shared_kernels = {
  'common': ['group', 'tile', 'tile_scan', 'look_back', 'last_group', 'runs', 'rearrange', 'memory',
             'buffer_steps'],
  'wg_reduce': ['wg_reduce', 'wg_reduce_array'],
  'reduce': ['reduce', 'reduce_runs'],
  'scan': ['scan_runs', 'scan_single_pass', 'scan_three_phase'],
  'block_sort': ['block_sort', 'block_sort_array', 'block_sort_bitonic', 'block_sort_merge',
                 'block_sort_neighbours', 'block_sort_network', 'sort_tile', 'word_sort'],
  'buckets': ['bucket_search', 'bucket_sort', 'bucket_stages', 'cell_sort', 'pivots', 'segments'],
  'radix': ['radix_common', 'radix_count', 'radix_couples', 'radix_deal', 'radix_digits', 'radix_few',
            'radix_look_back', 'radix_pass', 'radix_runs', 'radix_stage', 'radix_tile'],
  'segments': ['segment_tile', 'segment_windows', 'segmented_sort'],
  'bwt': ['bwt', 'bwt_batch', 'bwt_lone', 'bwt_ties', 'inverse_bwt'],
  'select': ['select_in_place', 'select_rule', 'select_runs', 'select_single_pass', 'select_three_phase',
             'select_tile'],
  'queue': ['queue'],
  'pipeline': ['pipeline'],
}
# Users' own kernels may include these, so they are installed.
public_kernels = ['group', 'rearrange', 'word_sort', 'wg_reduce', 'block_sort', 'block_sort_bitonic',
                  'block_sort_merge', 'block_sort_neighbours', 'block_sort_network']

kernel_files = []
in_kernel_headers = []
foreach folder, stems : shared_kernels
  foreach stem : stems
    kernel_files += files(folder / stem + '.inc')
    if stem in public_kernels
      in_kernel_headers += kernel_files[-1]
    endif
  endforeach
endforeach
