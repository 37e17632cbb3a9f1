earshot_module(extract architecture.cpp clip.cpp extractor.cpp features.cpp model.cpp voice.cpp)
earshot_embed(earshot_extract extractor extractor.safetensors)
target_link_libraries(earshot_extract PUBLIC earshot::core PRIVATE earshot::nn TBB::tbb)
