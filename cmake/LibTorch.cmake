# LibTorch's own CMake package wants a whole CUDA toolkit of its own version, so name its libraries.
add_library(earshot_libtorch INTERFACE)
target_include_directories(earshot_libtorch SYSTEM INTERFACE ${EARSHOT_LIBTORCH}/include)
# libtorch.so links the CUDA kernels of a CUDA build. They register themselves, so no symbol asks for them.
# PyTorch's wheels export a broken copy of std::filesystem, so the standard library comes first.
target_link_libraries(earshot_libtorch INTERFACE
  "-Wl,--push-state,--no-as-needed,-lstdc++,${EARSHOT_LIBTORCH}/lib/libtorch.so,--pop-state"
  ${EARSHOT_LIBTORCH}/lib/libtorch_cpu.so ${EARSHOT_LIBTORCH}/lib/libc10.so)
target_link_options(earshot_libtorch INTERFACE -Wl,--allow-shlib-undefined)

if(EXISTS ${EARSHOT_LIBTORCH}/lib/libtorch_cuda.so)
  set(EARSHOT_LIBTORCH_CUDA ON)
  set(CMAKE_CUDA_ARCHITECTURES 80 90 CACHE STRING "The GPUs that the trainer's kernels are built for")
  enable_language(CUDA)
endif()
