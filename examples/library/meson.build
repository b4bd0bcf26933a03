project('scan', 'cpp')
executable('scan', 'scan.cpp', dependencies: [dependency('lockstep'), dependency('OpenCL')])
