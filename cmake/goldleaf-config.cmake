# find_package(goldleaf) gives goldleaf::goldleaf (shared) and goldleaf::static.
# find_package(goldleaf COMPONENTS mpi) adds goldleaf::mpi.
include(${CMAKE_CURRENT_LIST_DIR}/goldleaf-targets.cmake)

foreach(goldleaf_component IN LISTS goldleaf_FIND_COMPONENTS)
  if(goldleaf_component STREQUAL "mpi" AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/goldleaf-mpi.cmake)
    include(CMakeFindDependencyMacro)
    find_dependency(MPI COMPONENTS C)
    include(${CMAKE_CURRENT_LIST_DIR}/goldleaf-mpi.cmake)
    set(goldleaf_mpi_FOUND TRUE)
  elseif(goldleaf_FIND_REQUIRED_${goldleaf_component})
    set(goldleaf_FOUND FALSE)
    set(goldleaf_NOT_FOUND_MESSAGE "this goldleaf was built without ${goldleaf_component}")
  endif()
endforeach()
