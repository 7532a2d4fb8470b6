# The CUDA back end.
set(GOLDLEAF_HAS_CUDA OFF)
