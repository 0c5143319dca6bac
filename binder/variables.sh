# Read by postBuild and by start, which must agree or Numba's cache is missed.

# The cache is keyed by processor, and the image is built on one host and run on others.
if [ "$(uname -m)" = x86_64 ]; then
  export NUMBA_CPU_NAME=x86-64-v3 # any processor with AVX2
else
  export NUMBA_CPU_NAME=generic
fi
export NUMBA_CPU_FEATURES=""

# Libraries count the host's cores, not the container's share of them.
export ZWIDGETS_NUM_THREADS=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
