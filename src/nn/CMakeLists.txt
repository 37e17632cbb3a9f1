earshot_module(nn
  eigen_backend.cpp matrix_product.cpp weight_file.cpp)
target_link_libraries(earshot_nn
  PUBLIC earshot::core PRIVATE $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
