# `ctest` checks the project's test at both wave widths, with no GPU and no GPU compiler.
cmake_minimum_required(VERSION 3.16)
project(your_project NONE)
enable_testing()

find_program(LOCKSTEP lockstep REQUIRED)
add_test(NAME sum_at_both_widths
  COMMAND ${LOCKSTEP} check sum_test.cu kernels/sum.cu -o ${CMAKE_BINARY_DIR}/sum-check -- 1000
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
