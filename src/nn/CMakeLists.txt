earshot_module(nn USES core SOURCES
  eigen_backend.cpp lstm.cpp packed_linear.cpp pinned_weights.cpp weight_file.cpp)
earshot_kernels(earshot_nn gate_kernel.cpp product_kernel.cpp)
target_link_libraries(earshot_nn
  PUBLIC earshot::core PRIVATE PkgConfig::earshot_c_libraries $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
