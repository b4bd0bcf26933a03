project('scan', 'cpp')
# Lockstep may be installed, or a subproject: subprojects/lockstep.wrap is then all that is needed.
executable('scan', 'scan.cpp', dependencies: [dependency('lockstep'), dependency('OpenCL')])
