# The C tests: one executable, and one CTest test for each subject. See docs/testing.md.
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(goldleaf_test_settings INTERFACE)
target_include_directories(goldleaf_test_settings INTERFACE . ../include ../src)
target_include_directories(goldleaf_test_settings SYSTEM INTERFACE ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(goldleaf_test_settings INTERFACE _GNU_SOURCE
                           $<$<BOOL:${GOLDLEAF_VERIFY}>:GL_VERIFY_BOUNDS>)

# The reference does most of the suite's arithmetic, and is not what sanitizers are there to check.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.c)
add_library(goldleaf_reference OBJECT ${reference_sources})
target_include_directories(goldleaf_reference PRIVATE ../include)
target_compile_options(goldleaf_reference PRIVATE -O2 -fno-sanitize=all)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB subject_sources CONFIGURE_DEPENDS *.c)
add_executable(goldleaf-tests ${support_sources} ${subject_sources})
target_compile_options(goldleaf-tests PRIVATE -O1) # compiles in half the time of -O3
target_link_libraries(goldleaf-tests PRIVATE goldleaf_test_settings goldleaf_reference
                      goldleaf_static Threads::Threads ${CMOCKA_LIBRARY} m)
set_source_files_properties(support/vectors.c PROPERTIES COMPILE_DEFINITIONS
                            "TEST_VECTORS=\"${CMAKE_CURRENT_SOURCE_DIR}/vectors\"")

# Tests of internals are compiled as the kernels are: once for each instruction set.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
foreach(isa portable avx2 avx512 neon)
  if(unit_sources AND TARGET goldleaf_${isa})
    string(TOUPPER ${isa} upper)
    add_library(goldleaf_unit_${isa} OBJECT ${unit_sources})
    target_link_libraries(goldleaf_unit_${isa} PRIVATE goldleaf_test_settings)
    target_compile_definitions(goldleaf_unit_${isa} PRIVATE TEST_ISA=GOLDLEAF_ISA_${upper}
                               $<TARGET_PROPERTY:goldleaf_${isa},COMPILE_DEFINITIONS>)
    target_compile_options(goldleaf_unit_${isa} PRIVATE
                           $<TARGET_PROPERTY:goldleaf_${isa},COMPILE_OPTIONS>)
    target_link_libraries(goldleaf-tests PRIVATE goldleaf_unit_${isa})
  endif()
endforeach()

function(goldleaf_add_test name)
  add_test(NAME ${name} COMMAND goldleaf-tests ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS c)
endfunction()

set(subjects ${subject_sources} ${unit_sources})
list(TRANSFORM subjects REPLACE "^.*/(.*)\\.c$" "\\1")
list(REMOVE_DUPLICATES subjects)
foreach(subject ${subjects})
  goldleaf_add_test(${subject} ${subject})
endforeach()

# These put the targets that this machine lacks into CTest's list of skipped tests.
foreach(target avx2 avx512 neon cuda)
  if(TARGET goldleaf_${target} OR (target STREQUAL cuda AND NOT CMAKE_CROSSCOMPILING))
    goldleaf_add_test(every-subject-on-${target} --has ${target})
  endif()
endforeach()

include(cli/faulty.cmake)
