earshot_module(nn eigen_backend.cpp weight_file.cpp)
target_link_libraries(earshot_nn PUBLIC earshot::core PRIVATE nlohmann_json::nlohmann_json)
