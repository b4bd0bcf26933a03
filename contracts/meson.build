contract_sources = files(
  'compiled_function.cpp',
  'contract.cpp',
  'contract_suite.cpp',
  'contract_trials.cpp',
  'host_function.cpp',
  'noise.cpp',
  'python_function.cpp',
  'tolerance.cpp',
  'trial_store.cpp',
  'wrong_region.cpp',
)
contract_files = files('compiled_host.inc', 'python_host.py')
