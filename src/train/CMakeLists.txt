earshot_module(train
  acoustics.cpp corpus.cpp encoder_task.cpp extractor_task.cpp gaussian_mixture.cpp loop.cpp losses.cpp
  mix_mask.cpp mixtures.cpp parameters.cpp pitch_task.cpp soap.cpp torch_backend.cpp)
target_link_libraries(earshot_train
  PUBLIC earshot::core
  PRIVATE earshot::eval earshot::nn earshot::enhance earshot::extract earshot_libtorch TBB::tbb)
