# The targets goldleaf_static and goldleaf_shared, which share their objects.
if(UNIX)
  find_package(Threads REQUIRED)
  set(goldleaf_threads Threads::Threads)
endif()

# Adds sources to both libraries, as an object library that can take flags of its own.
function(goldleaf_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${GOLDLEAF_VERIFY}>:GL_VERIFY_BOUNDS>)
  set_property(GLOBAL APPEND PROPERTY goldleaf_objects $<TARGET_OBJECTS:${name}>)
endfunction()

# Only kernel files get instruction-set flags, so the rest runs on any CPU of the architecture.
# The hashes compute exactly in doubles, whatever flags the caller adds.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/cpu/*/kernels/*.c)
function(goldleaf_add_kernels isa)
  string(TOUPPER ${isa} upper)
  goldleaf_add_objects(goldleaf_${isa} ${kernel_sources})
  target_compile_definitions(goldleaf_${isa} PRIVATE GL_ISA=${isa} GL_ISA_${upper})
  goldleaf_spell_flags(flags -fno-fast-math -ffp-contract=off ${ARGN})
  # Unoptimised, Clang gives each inlined value a slot, and one frame outgrows a thread's stack.
  goldleaf_spell_flags(least -O1)
  target_compile_options(goldleaf_${isa} PRIVATE ${flags}
                         $<$<AND:$<CONFIG:Debug>,$<C_COMPILER_ID:Clang,AppleClang>>:${least}>)
endfunction()

# With 32 registers, GCC can interleave the long chains of instructions in the NTT and in Rescue, and
# should load constants rather than broadcast them from scalar registers: about 5% in all.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set(is_avx512 $<IN_LIST:$<TARGET_PROPERTY:NAME>,goldleaf_avx512$<SEMICOLON>goldleaf_avx512_ifma>)
  set(scheduling -fschedule-insns -fsched-pressure -mtune=skylake-avx512
      -mtune-ctrl=^inter_unit_moves_to_vec)
  list(TRANSFORM scheduling REPLACE "^.+$" "$<${is_avx512}:\\0>")
  set_source_files_properties(src/cpu/ntt/kernels/passes.c src/cpu/hash/kernels/rescue.c
                              PROPERTIES COMPILE_OPTIONS "${scheduling}")
  # Poseidon2 interleaves its work by hand, and GCC would undo that: up to 10% of a partial round.
  set_source_files_properties(src/cpu/hash/kernels/poseidon2.c PROPERTIES COMPILE_OPTIONS -fno-tree-ter)
endif()

goldleaf_add_kernels(portable)
if(goldleaf_processor MATCHES "x86_64|AMD64")
  # Compilers use the SHA instructions only where they are named.
  goldleaf_add_kernels(avx2 -mavx2 -mfma -mbmi2 -mpopcnt -msha ${goldleaf_wide_vector_flags})
  set(avx512_flags -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma -mbmi2 -mpopcnt
      ${goldleaf_wide_vector_flags})
  goldleaf_add_kernels(avx512 ${avx512_flags})
  # The NTT's, the constraints' and Poseidon2's, once more, for processors with 52-bit products.
  list(FILTER kernel_sources INCLUDE REGEX
       "/(passes|first_sweep|second_sweep|interpreter|algebraic|gather|poseidon2)\\.c$")
  goldleaf_add_kernels(avx512_ifma ${avx512_flags} -mavx512ifma)
elseif(goldleaf_processor MATCHES "aarch64|arm64")
  goldleaf_add_kernels(neon)
endif()

# Sets GOLDLEAF_HAS_CUDA, and goldleaf_cuda_libraries for the link.
include(${CMAKE_CURRENT_LIST_DIR}/cuda.cmake)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c src/cpu/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/os/[^/]*$")
list(TRANSFORM goldleaf_system_files PREPEND src/os/ OUTPUT_VARIABLE system_sources)
list(APPEND core_sources ${system_sources})
if(NOT GOLDLEAF_HAS_CUDA)
  list(APPEND core_sources src/cuda/runtime/absent.c)
elseif(UNIX)
  list(APPEND core_sources src/os/libraries.c)
endif()
goldleaf_add_objects(goldleaf_core ${core_sources})

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " build_info ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_C_FLAGS}
       ${CMAKE_C_FLAGS_${build_type}})
if(GOLDLEAF_HAS_CUDA)
  string(APPEND build_info ", nvcc ${CMAKE_CUDA_COMPILER_VERSION}")
endif()
set_source_files_properties(src/runtime/version.c PROPERTIES
                            COMPILE_DEFINITIONS "GL_BUILD_INFO=\"${build_info}\"")

get_property(objects GLOBAL PROPERTY goldleaf_objects)
add_library(goldleaf_static STATIC ${objects})
add_library(goldleaf_shared SHARED ${objects})
foreach(library goldleaf_static goldleaf_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME goldleaf LINKER_LANGUAGE C)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${goldleaf_threads} ${goldleaf_cuda_libraries})
endforeach()
if(WIN32)
  set_target_properties(goldleaf_shared PROPERTIES PREFIX "" PDB_NAME goldleaf_shared)
endif()
if(MSVC) # where goldleaf.lib is the DLL's
  set_target_properties(goldleaf_static PROPERTIES OUTPUT_NAME goldleaf_static)
endif()
