# LibTorch's own CMake package asks for a CUDA compiler, which nothing here needs, so name its libraries.
add_library(earshot_libtorch INTERFACE)
target_include_directories(earshot_libtorch SYSTEM INTERFACE ${EARSHOT_LIBTORCH}/include)
# libtorch.so links the CUDA kernels of a CUDA build. They register themselves, so no symbol asks for them.
target_link_libraries(earshot_libtorch INTERFACE
  "-Wl,--push-state,--no-as-needed,${EARSHOT_LIBTORCH}/lib/libtorch.so,--pop-state"
  ${EARSHOT_LIBTORCH}/lib/libtorch_cpu.so ${EARSHOT_LIBTORCH}/lib/libc10.so)
target_link_options(earshot_libtorch INTERFACE -Wl,--allow-shlib-undefined)
