earshot_module(nn USES core SOURCES
  eigen_backend.cpp packed_linear.cpp weight_file.cpp)
earshot_kernels(earshot_nn gate_kernel.cpp product_kernel.cpp)
target_link_libraries(earshot_nn
  PUBLIC earshot::core PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
